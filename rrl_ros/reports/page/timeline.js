// A lane for each robot, with what it does, and one for each request, with its deadline.

const COLOURS = {
  driving: "#b5d3f0", handling: "#d6c5ee", other: "#d5dbe3", idle: "#f1f3f6",
  served: "#a9dfbf", open: "#f7dda4", failed: "#f2a7a7", deadline: "#1d2530", fault: "#d98a1f",
};
const DRIVING = ["move", "find_person"];
const HANDLING = ["pick_up", "put_down", "take", "give"];
const OWN_LANES = 24;
// A long run's timeline shows a quarter of an hour at a time.
const SHEETS = Math.min(Math.ceil(duration / 900), 500);
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400];

const shareAt = (time) => Math.min(Math.max((time - story.start) / duration, 0), 1);
const spanning = (start, end) => `left: ${100 * shareAt(start)}%; width: ${100 * (shareAt(end) - shareAt(start))}%`;
const mark = (time, colour, title) =>
  html("div", { class: "mark", title, style: `left: ${100 * shareAt(time)}%; --own: ${colour}` });
const bar = (span, colour, text, title) =>
  html("div", { class: "bar", title, style: `${spanning(span.start, span.end ?? story.end)}; --own: ${colour}` },
    html("span", {}, text));
const lane = (name, parts, attributes = {}) =>
  html("div", { class: "lane", ...attributes }, html("span", { title: name }, name), html("div", {}, html("div", { class: "track" }, ...parts)));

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

function errandParts(errand, label) {
  const { due, end, fate, reason } = errand;
  const kind = isFailed(errand) ? "failed" : { served: "served", open: "open" }[fate] ?? "other";
  const spare = fate === "served" && due !== null ? `, ${Math.round(due - end)} s to spare` : "";
  const text = reason && reason !== fate ? `${fate}: ${reason}` : fate + spare;
  const parts = [bar(errand, COLOURS[kind], label ?? text, `${nameOf(errand)}\n${text}`)];
  if (due !== null) {
    if (end !== null && due > end) parts.unshift(html("div", { class: "slack", style: spanning(end, due) }));
    if (due <= story.end) parts.push(mark(due, COLOURS.deadline, `due at ${clockAt(due)}`));
  }
  return parts;
}

// A few requests have a lane each. Many take turns.
function errandLanes() {
  if (story.errands.length <= OWN_LANES) return story.errands.map((each) => lane(nameOf(each), errandParts(each)));
  const shared = [];
  for (const errand of story.errands) {
    const free = shared.find((each) => each.until < errand.start) ?? shared[shared.push({ parts: [] }) - 1];
    free.until = Math.max(errand.end ?? Infinity, errand.due ?? -Infinity);
    free.parts.push(...errandParts(errand, nameOf(errand)));
  }
  return shared.map((each, number) => lane(number ? "" : "requests", each.parts));
}

function axis() {
  const step = TICK_SECONDS.find((each) => duration / SHEETS / each <= innerWidth / 110) ?? duration / SHEETS;
  const ticks = [];
  for (let time = zero + Math.ceil((story.start - zero) / step) * step; shareAt(time) < 1 - 0.03 / SHEETS; time += step) {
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
    ...robots.map(robotLane),
    mishaps.length ? lane("faults and mishaps", mishaps) : "",
    ...errandLanes(),
    playhead);
  const keys = ["driving", "handling", "other", "served", "open", "failed", "deadline"];
  if (story.mishaps.some((each) => each.is_staged)) keys.push("fault");
  byId("legend").append(...keys.map((key) => html("span", {}, html("i", { style: `--own: ${COLOURS[key]}` }), key)));

  let sheet = 0;
  function scrub(event) {
    const { left, width } = ticks.lastChild.getBoundingClientRect();
    const share = (event.clientX - left) / width;
    if (event.buttons && share >= 0 && share < 1) seek(story.start + (duration * (sheet + share)) / SHEETS);
  }
  timeline.style.setProperty("--sheets", SHEETS);
  timeline.addEventListener("pointerdown", scrub);
  timeline.addEventListener("pointermove", scrub);
  return (time) => {
    sheet = Math.min(Math.floor(shareAt(time) * SHEETS), SHEETS - 1);
    for (const track of timeline.querySelectorAll(".track")) track.style.left = `${-100 * sheet}%`;
    playhead.style.setProperty("--share", shareAt(time) * SHEETS - sheet);
  };
}
