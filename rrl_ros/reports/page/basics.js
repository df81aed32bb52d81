// The data, and what every part of the page needs. Text enters the page only through `append`.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const story = report.story;
const duration = Math.max(story.end - story.start, 1);
// A real robot's clock counts from 1970.
const zero = story.start > 1e9 ? story.start : 0;

// A job does not know its robot's name.
for (const act of story.acts) if (act.robot === "") act.robot = report.robots[0] ?? "robot";
const actors = story.acts.map((act) => act.robot).filter((name) => name !== null);
const robots = [...new Set([...report.robots, ...actors])];
const actsOf = new Map(robots.map((name) => [name, story.acts.filter((act) => act.robot === name)]));

const ROBOT_COLOURS = ["#d9650b", "#2569bd", "#8a46b8", "#0b8791", "#bf2f78", "#6e7d12", "#7a5230", "#444b99"];
const colourOf = (robot) => ROBOT_COLOURS[robots.indexOf(robot) % ROBOT_COLOURS.length] ?? "#5f6b7a";
const isFailed = (errand) => ["failed", "late", "given up", "refused"].includes(errand.fate);
const nameOf = (errand) => (errand.id ? `${errand.item} → ${errand.to}` : `${errand.item} calls`);
const isDuring = (span, time) => span.start <= time && (span.end === null || time < span.end);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(byId("map").namespaceURI, tag), attributes, children);

function lasting(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const two = (count) => String(Math.floor(count) % 60).padStart(2, "0");
  const minutes = whole < 3600 ? Math.floor(whole / 60) : `${Math.floor(whole / 3600)}:${two(whole / 60)}`;
  return `${minutes}:${two(whole)}`;
}
const clockAt = (time) => lasting(time - zero);

// The index of the last entry at or before `time`, or -1.
function lastBefore(entries, time, timeOf) {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(entries[middle]) <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const failures = [
  ...story.errands.filter(isFailed).map((errand) => ({
    time: errand.end,
    what: errand.id ? `Not served: ${nameOf(errand)} (${errand.id})` : `Not answered: ${errand.item}`,
    cause: errand.reason,
    is_request: true,
  })),
  ...story.acts.filter((act) => act.failure).map((act) => ({
    time: act.end,
    what: `${act.robot} could not ${act.action}`,
    cause: act.failure,
  })),
  ...story.mishaps.filter((each) => !each.is_staged),
];
