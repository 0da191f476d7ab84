// The bar under the timeline: where in the session the segment lies, and its part of the recording.
import { byId, clock, request, say } from "./page.js";

const media = byId("media");
const SPEEDS = [1, 1.25, 1.5, 2, 0.75];
const MARGIN = 0.25; // seconds, so that no first or last syllable is clipped
const UNTIMED_END = 10; // seconds played of a segment that has no end
const strips = new Map();
let item = null;
let stopper;

function drawStrip(strip) {
  for (const path of byId("strip").querySelectorAll("path")) path.setAttribute("d", strip?.paths[path.id] ?? "");
  byId("here").toggleAttribute("hidden", !strip);
  if (!strip) return (byId("place").textContent = "");
  const [start, end] = strip.timed && item.start != null ? [item.start, item.end ?? item.start] : item.span;
  const scale = 1000 / (strip.to - strip.from);
  const width = Math.max(6, (end - start) * scale);
  byId("here").setAttribute("x", Math.min(1000 - width, (start - strip.from) * scale));
  byId("here").setAttribute("width", width);
  const line = () => say("line", { number: start + 1, count: strip.to });
  byId("place").textContent = strip.timed ? `${clock(item.start)} / ${clock(strip.to)}` : line();
}

export async function showSession(next, address) {
  item = next;
  media.pause();
  byId("session-bar").hidden = !item;
  if (!item) return;
  const { id, recording, video } = item.session;
  byId("player").hidden = !recording || item.start == null;
  media.hidden = !video;
  if (recording && media.getAttribute("src") !== recording) media.src = recording;
  if (recording && item.start != null) media.currentTime = start();
  drawStrip(strips.get(id));
  if (strips.has(id)) return;
  const { body } = await request(`${address}${item.segment}/strip/`);
  if (body) strips.set(id, body);
  if (item === next) drawStrip(body);
}

const start = () => Math.max(0, item.start - MARGIN);
const end = () => (item.end ?? item.start + UNTIMED_END) + MARGIN;

// "timeupdate" comes only a few times a second, which would let the next speaker be heard.
function stopAtEnd() {
  clearTimeout(stopper);
  if (media.paused || !item) return;
  const left = (end() - media.currentTime) / media.playbackRate;
  if (left < 0.02) media.pause();
  else stopper = setTimeout(stopAtEnd, 1000 * Math.min(left, 0.25));
}

export async function replay(from = start()) {
  if (byId("player").hidden) return;
  if (media.error) media.load();
  media.currentTime = from;
  await media.play().catch((error) => {
    if (error.name !== "AbortError") byId("message").textContent = say("unplayable");
  });
}

export function play() {
  if (!media.paused) return media.pause();
  const inside = !media.ended && media.currentTime > start() && media.currentTime < end() - 0.05;
  replay(inside ? media.currentTime : start());
}

function setSpeed(speed) {
  media.playbackRate = media.defaultPlaybackRate = localStorage["codealoud:speed"] = speed;
  byId("speed").textContent = `${speed.toLocaleString(document.documentElement.lang)}×`;
}

export const changeSpeed = () => setSpeed(SPEEDS[(SPEEDS.indexOf(media.playbackRate) + 1) % SPEEDS.length]);

for (const type of ["play", "pause"]) {
  media.addEventListener(type, () => {
    byId("play").setAttribute("aria-pressed", !media.paused);
    stopAtEnd();
  });
}
setSpeed(Number(localStorage["codealoud:speed"] ?? 1));
