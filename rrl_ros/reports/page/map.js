// The replay. The world is drawn in metres, and names over it in pixels.

const [ITEM, PERSON, OBSTACLE, ROBOT] = [0, 1, 2, 3];
const TRAIL_SECONDS = 40;
const SAMPLE_SECONDS = 0.5;
const ONE_LABEL_WITHIN = 0.6;

const placed = ([x, y, yaw]) => `translate(${x} ${y}) rotate(${(yaw * 180) / Math.PI})`;
const rectangle = (kind, length, width, x = 0) =>
  svg("rect", { class: kind, x: x - length / 2, y: -width / 2, width: length, height: width, rx: 0.02 });

// Only changes are recorded, so a thing stays put until just before its next point.
function poseAt(points, time) {
  const index = lastBefore(points, time, (point) => point[0]);
  const [from, to] = [points[index], points[index + 1]];
  if (!(from?.length > 1)) return null;
  if (!(to?.length > 1)) return from.slice(1);
  const span = Math.min(to[0] - from[0], 2 * SAMPLE_SECONDS);
  const share = Math.max(0, 1 - (to[0] - time) / span);
  const turn = Math.atan2(Math.sin(to[3] - from[3]), Math.cos(to[3] - from[3]));
  return [to[1] - from[1], to[2] - from[2], turn].map((change, axis) => from[axis + 1] + share * change);
}

function shapeOf(name, sort, plan) {
  const radius = plan.robot_radius;
  if (sort === ITEM) return [rectangle("item", 0.11, 0.11)];
  if (sort === PERSON) return [rectangle("tray", 0.27, 0.42, 0.255), svg("ellipse", { class: "person", rx: 0.14, ry: 0.23 })];
  if (sort === OBSTACLE) return [rectangle("obstacle", ...(plan.obstacles[name]?.slice(1, 3) ?? [0.3, 0.3]))];
  return [
    svg("circle", { r: radius, fill: colourOf(name), stroke: "#fff" }),
    svg("path", { d: "M.85 0 L.3 .42 L.3 -.42 Z", transform: `scale(${radius})`, fill: "#fff" }),
  ];
}

// Items that lie together share a label.
function heapsOf(items) {
  const heaps = [];
  for (const { name, pose } of items) {
    const near = heaps.find((heap) => Math.hypot(heap.pose[0] - pose[0], heap.pose[1] - pose[1]) < ONE_LABEL_WITHIN);
    if (near) near.names.push(name);
    else heaps.push({ pose, names: [name] });
  }
  return heaps;
}

// Returns the function that shows a moment.
function drawMap(plan) {
  const map = byId("map");
  const fixtures = [["furniture", plan.furniture], ["table", plan.tables]].flatMap(([kind, boxes]) =>
    Object.entries(boxes).map(([name, [pose, length, width]]) => ({ name, kind, pose, length, width })));
  const layerOf = (thing) => (thing.sort === ITEM ? ROBOT + 1 : thing.sort);
  const things = Object.entries(story.tracks)
    .map(([name, { sort, points }]) => ({
      name, sort, points,
      shape: svg("g", { "data-name": name }, svg("title", {}, name), ...shapeOf(name, sort, plan)),
      trail: sort === ROBOT && svg("polyline", { class: "trail", stroke: colourOf(name) }),
    }))
    .sort((one, other) => layerOf(one) - layerOf(other));
  const [length, width] = plan.size;
  const world = svg("g", {},
    svg("image", { href: plan.picture, width: length, height: width, transform: placed(plan.origin) }),
    ...fixtures.map((each) => svg("g", { transform: placed(each.pose) }, rectangle(each.kind, each.length, each.width))),
    ...things.map((each) => each.trail),
    ...things.map((each) => each.shape));
  const labels = svg("g");
  map.append(world, labels, svg("title", {}, "Drag to pan, Ctrl + wheel to zoom, double-click to fit"));

  let view, moment = story.start;

  function fit() {
    const [left, bottom, right, top] = plan.bounds;
    const { clientWidth, clientHeight } = map;
    const scale = Math.min((clientWidth - 48) / (right - left), (clientHeight - 56) / (top - bottom));
    view = { scale, x: (clientWidth - scale * (left + right)) / 2, y: (clientHeight - 8 + scale * (bottom + top)) / 2 };
    show(moment);
  }

  // Each label takes the first of its places that is free: above its thing, below it, or further off.
  function drawLabels(wanted) {
    const taken = [];
    labels.replaceChildren(...ruler(), ...wanted.map(({ text, pose, reach, kind, colour, side = -1 }) => {
      const [x, half] = [view.x + view.scale * pose[0], 3.3 * text.length];
      const heights = [0, 13, 26].flatMap((further) => [side, -side].map((sign) =>
        view.y - view.scale * pose[1] + 4 + sign * (view.scale * reach + 9 + further)));
      const y = heights.find((y) => taken.every((its) => Math.abs(its.y - y) >= 12 || Math.abs(its.x - x) > its.half + half));
      if (y === undefined) return "";
      taken.push({ x, y, half });
      return svg("text", { x, y, class: kind, style: colour ? `fill: ${colour}` : "" }, text);
    }));
  }

  function ruler() {
    const metres = 10 ** Math.ceil(Math.log10(16 / view.scale));
    const [pixels, y] = [metres * view.scale, map.clientHeight - 12];
    return [svg("path", { class: "ruler", d: `M14 ${y - 4} v4 h${pixels} v-4` }), svg("text", { x: 36 + pixels, y: y + 1 }, `${metres} m`)];
  }

  function show(time) {
    moment = time;
    world.setAttribute("transform", `matrix(${view.scale} 0 0 ${-view.scale} ${view.x} ${view.y})`);
    for (const thing of things) {
      thing.pose = poseAt(thing.points, time);
      thing.shape.setAttribute("visibility", thing.pose ? "visible" : "hidden");
      if (thing.pose) thing.shape.setAttribute("transform", placed(thing.pose));
      if (!thing.trail) continue;
      const [first, last] = [time - TRAIL_SECONDS, time].map((at) => lastBefore(thing.points, at, (point) => point[0]));
      const passed = thing.points.slice(Math.max(first, 0), last + 1).map((point) => point.slice(1, 3));
      thing.trail.setAttribute("points", thing.pose ? [...passed, thing.pose.slice(0, 2)].join(" ") : "");
    }
    const shown = (sort) => things.filter((each) => each.sort === sort && each.pose);
    const callers = story.errands.filter((each) => !each.id && isDuring(each, time)).map((each) => each.item);
    drawLabels([
      ...fixtures.map(({ name, kind, pose, length, width }) => ({
        text: name, pose, kind,
        side: pose[1] > (plan.bounds[1] + plan.bounds[3]) / 2 ? 1 : -1, // away from the outer walls
        reach: (Math.abs(length * Math.sin(pose[2])) + Math.abs(width * Math.cos(pose[2]))) / 2,
      })),
      ...shown(PERSON).map(({ name, pose }) => callers.includes(name)
        ? { text: `${name} calls`, pose, reach: 0.3, kind: "calling" } : { text: name, pose, reach: 0.3, kind: "" }),
      ...shown(ROBOT).map(({ name, pose }) => ({ text: name, pose, reach: plan.robot_radius, kind: "robot", colour: colourOf(name) })),
      ...heapsOf(shown(ITEM)).map(({ names, pose }) => ({
        text: names.slice(0, 3).join(", ") + (names.length > 3 ? ` +${names.length - 3}` : ""),
        pose, reach: 0.08, kind: "items", side: 1,
      })),
    ]);
  }

  map.addEventListener("dblclick", fit);
  map.addEventListener("pointermove", (event) => {
    if (!event.buttons) return;
    view = { ...view, x: view.x + event.movementX, y: view.y + event.movementY };
    show(moment);
  });
  map.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const { left, top } = map.getBoundingClientRect();
    const [x, y, factor] = [event.clientX - left, event.clientY - top, Math.exp(-event.deltaY / 300)];
    view = { scale: view.scale * factor, x: x + (view.x - x) * factor, y: y + (view.y - y) * factor };
    show(moment);
  });
  new ResizeObserver(fit).observe(map);
  fit();
  return show;
}
