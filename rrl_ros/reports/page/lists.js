// The heading, the panel beside the map, and the tables of failures and of decisions.

const REQUESTS_SHOWN = 15;

function drawHeading() {
  document.title = `${report.title}: ${report.headline}`;
  byId("about").append(html("b", {}, report.title), ...report.about.map((each) => ` · ${each}`));
  byId("headline").append(report.headline);
  byId("headline").classList.toggle("success", report.is_success);
  const figures = { "on the robot's clock": lasting(duration), decisions: story.acts.length, failures: failures.length };
  byId("figures").append(...Object.entries({ ...figures, ...report.figures }).map(([name, value]) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, String(value)))));
  byId("notes").append(...report.notes.map((each) => html("p", {}, each)));
}

// A policy's reason is a comparison, and then in brackets the rules that decide it.
function reasonOf(act) {
  const [, claim = act.reason, rules = ""] = act.reason.match(/^(.* leads .*? by \S+) \((.*)\)$/s) ?? [];
  return html("div", { class: "reason" }, claim, ...rules.split(/; (?=[\w-]+[( ])/).map((each) => each && html("p", {}, each)));
}

function actAt(robot, time) {
  const acts = actsOf.get(robot);
  return acts[lastBefore(acts, time, (act) => act.start)];
}

function showPresent(time) {
  const cards = robots.map((robot) => {
    const act = actAt(robot, time);
    const hasFailed = act?.failure && time >= act.end;
    return html("article", { style: `--own: ${colourOf(robot)}` },
      html("h3", {}, `${robot}: ${act?.action ?? "starting"}`),
      hasFailed && html("p", { class: "bad" }, act.failure),
      act && reasonOf(act));
  });
  const open = story.errands.filter((each) => isDuring(each, time));
  const ended = story.errands.filter((each) => each.id && each.end !== null && each.end <= time).reverse();
  const timeLeft = ({ due }) => (due === null ? "open" : due < time ? "overdue" : `${lasting(due - time)} left`);
  const line = (errand, state, kind) =>
    html("p", { class: "errand" }, html("span", {}, nameOf(errand)), html("span", { class: kind }, state));
  const lines = [
    ...open.slice(0, REQUESTS_SHOWN).map((each) => line(each, timeLeft(each), "")),
    ...ended.slice(0, REQUESTS_SHOWN).map((each) => line(each, each.fate, isFailed(each) ? "bad" : "good")),
  ];
  byId("now").replaceChildren(...cards, lines.length ? html("article", {}, html("h3", {}, "Requests"), ...lines) : "");
}

function drawTable(id, headings, rows, whenEmpty) {
  const head = html("thead", {}, html("tr", {}, ...headings.map((each) => html("th", {}, each))));
  byId(id).append(...(rows.length ? [head, html("tbody", {}, ...rows)] : [html("tr", {}, html("td", { class: "faint" }, whenEmpty))]));
}

// Returns the function that shows a moment.
function drawLists(seek) {
  function row(time, ...cells) {
    const own = html("tr", {}, html("td", {}, html("button", { title: "Show this moment" }, clockAt(time))), ...cells);
    own.addEventListener("click", () => {
      if (!getSelection().isCollapsed) return;
      seek(time);
      scrollTo({ top: 0, behavior: "smooth" });
    });
    return own;
  }

  // A staged fault is often the cause behind a cause, so it is listed too.
  const setbacks = [...story.mishaps.filter((each) => each.is_staged), ...failures].sort((one, other) => one.time - other.time);
  drawTable("failures", ["time", "what", "cause"], setbacks.map(({ time, what, cause, is_staged, is_request }) => row(time,
    html("td", { class: is_staged ? "faint" : is_request ? "bad grave" : "bad" }, what),
    html("td", { class: is_staged ? "faint" : "" }, cause))), "None.");

  const rows = new Map(story.acts.map((act) => [act, row(act.start,
    html("td", { style: `color: ${colourOf(act.robot)}; font-weight: 600` }, act.robot ?? "the fleet"),
    html("td", {}, act.action,
      act.failure && html("p", { class: "bad" }, `failed: ${act.failure}`),
      act.is_cancelled && html("p", { class: "faint" }, "cut short, to think again")),
    html("td", {}, reasonOf(act)))]));
  drawTable("decisions", ["time", "who", "decision", "reason"], [...rows.values()], "None.");
  byId("filter").addEventListener("input", ({ target }) => {
    for (const each of rows.values()) each.hidden = !each.textContent.toLowerCase().includes(target.value.toLowerCase());
  });

  byId("now").classList.toggle("crowded", robots.length > 2);
  let current = [];
  return (time) => {
    showPresent(time);
    for (const each of current) each?.classList.remove("current");
    current = robots.map((robot) => rows.get(actAt(robot, time)));
    for (const each of current) each?.classList.add("current");
  };
}
