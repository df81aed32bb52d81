// A lane for each robot, with what it does, and one for each request, with its deadline.

const COLOURS = {
  driving: "#b5d3f0", handling: "#d6c5ee", other: "#d5dbe3", idle: "#f1f3f6",
  served: "#a9dfbf", open: "#f7dda4", failed: "#f2a7a7", deadline: "#1d2530", fault: "#d98a1f",
};
const DRIVING = ["move", "find_person"];
const HANDLING = ["pick_up", "put_down", "take", "give"];
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400];

const shareAt = (time) => Math.min(Math.max((time - story.start) / duration, 0), 1);
const spanning = (start, end) => `left: ${100 * shareAt(start)}%; width: ${100 * (shareAt(end) - shareAt(start))}%`;
const mark = (time, colour, title) =>
  html("div", { class: "mark", title, style: `left: ${100 * shareAt(time)}%; --own: ${colour}` });
const bar = (span, colour, text, title) =>
  html("div", { class: "bar", title, style: `${spanning(span.start, span.end ?? story.end)}; --own: ${colour}` },
    html("span", {}, text));
const lane = (name, parts, attributes = {}) =>
  html("div", { class: "lane", ...attributes }, html("span", { title: name }, name), html("div", {}, ...parts));

function kindOf(act) {
  if (act.failure) return "failed";
  if (act.skill === "wait") return "idle";
  return DRIVING.includes(act.skill) ? "driving" : HANDLING.includes(act.skill) ? "handling" : "other";
}

function robotLane(robot) {
  const bars = actsOf.get(robot).map((act) =>
    bar(act, COLOURS[kindOf(act)], act.action, [`${clockAt(act.start)} ${act.action}`, act.failure].join("\n")));
  const own = lane(robot, bars, { class: "lane robot" });
  own.firstChild.style.color = colourOf(robot);
  return own;
}

function errandLane(errand) {
  const { due, end, fate, reason } = errand;
  const kind = isFailed(errand) ? "failed" : { served: "served", open: "open" }[fate] ?? "other";
  const spare = fate === "served" && due !== null ? `, ${Math.round(due - end)} s to spare` : "";
  const text = reason && reason !== fate ? `${fate}: ${reason}` : fate + spare;
  const parts = [bar(errand, COLOURS[kind], text, `${errand.id} ${text}`)];
  if (due !== null) {
    if (end !== null && due > end) parts.unshift(html("div", { class: "slack", style: spanning(end, due) }));
    if (due <= story.end) parts.push(mark(due, COLOURS.deadline, `due at ${clockAt(due)}`));
  }
  return lane(nameOf(errand), parts);
}

function axis() {
  const step = TICK_SECONDS.find((each) => duration / each <= innerWidth / 110) ?? duration / 4;
  const ticks = [];
  for (let time = zero + Math.ceil((story.start - zero) / step) * step; shareAt(time) < 0.97; time += step) {
    ticks.push(html("div", { class: "tick", style: `left: ${100 * shareAt(time)}%` }, clockAt(time)));
  }
  return lane("", ticks);
}

// Returns the function that shows a moment.
function drawTimeline(seek) {
  const timeline = byId("timeline");
  const mishaps = story.mishaps.map((each) =>
    mark(each.time, each.is_staged ? COLOURS.fault : "var(--bad)", `${each.what}: ${each.cause}`));
  const [ticks, playhead] = [axis(), html("div", { id: "playhead" })];
  timeline.append(
    ticks,
    html("div", { id: "lanes" }, ...robots.map(robotLane), mishaps.length && lane("faults and mishaps", mishaps),
      ...story.errands.map(errandLane)),
    playhead);
  const keys = ["driving", "handling", "served", "open", "failed", "deadline"];
  if (story.mishaps.some((each) => each.is_staged)) keys.push("fault");
  byId("legend").append(...keys.map((key) => html("span", {}, html("i", { style: `--own: ${COLOURS[key]}` }), key)));

  function scrub(event) {
    const { left, width } = ticks.lastChild.getBoundingClientRect();
    if (event.buttons && event.clientX >= left) seek(story.start + (duration * (event.clientX - left)) / width);
  }
  timeline.addEventListener("pointerdown", scrub);
  timeline.addEventListener("pointermove", scrub);
  return (time) => playhead.style.setProperty("--share", shareAt(time));
}
