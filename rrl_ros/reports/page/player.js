// The moment that the whole page shows. An address that ends in #t=90 opens at 90 s.

const [scrubber, playButton] = [byId("scrubber"), byId("play")];
let [moment, isPlaying] = [story.start, false];

drawHeading();
byId("stage").hidden = !report.plan;
const views = [drawTimeline(seek), drawLists(seek), ...(report.plan ? [drawMap(report.plan)] : [])];

function seek(time) {
  moment = Math.min(Math.max(time, story.start), story.end);
  scrubber.value = moment - story.start;
  byId("clock").value = `${clockAt(moment)} / ${clockAt(story.end)}`;
  for (const show of views) show(moment);
}

function setPlaying(plays) {
  isPlaying = plays;
  playButton.textContent = plays ? "Pause" : "Play";
  if (plays && moment >= story.end) seek(story.start);
  if (plays) requestAnimationFrame((now) => advance(now, now));
}

function advance(now, before) {
  if (!isPlaying) return;
  seek(moment + (byId("speed").value * (now - before)) / 1000);
  if (moment >= story.end) setPlaying(false);
  else requestAnimationFrame((next) => advance(next, now));
}

const seekAddress = () => seek(zero + (Number(new URLSearchParams(location.hash.slice(1)).get("t")) || 0));

scrubber.max = duration;
scrubber.addEventListener("input", () => seek(story.start + scrubber.valueAsNumber));
playButton.addEventListener("click", () => setPlaying(!isPlaying));
addEventListener("hashchange", seekAddress);
addEventListener("keydown", (event) => {
  if (event.target.matches("button, select, #filter") || event.altKey) return;
  if (event.key === " ") setPlaying(!isPlaying);
  else if (event.key === "ArrowLeft") seek(moment - 1);
  else if (event.key === "ArrowRight") seek(moment + 1);
  else return;
  event.preventDefault();
});
seekAddress();
