// The segment among its neighbours, speech and log in one column. More is loaded on scrolling.
import { byId, clock, direction, element, request, say } from "./page.js";

const view = byId("timeline");
const SIGNS = { correct: "✓", incorrect: "✕", hint: "?" };
const SETTINGS = ["large", "smaller", "running"];
const RUN = 3; // more log events in a row than this are folded, so that the neighbours stay in view
const NEAR_EDGE = 120;
let shown = null;

function speech(line, language) {
  const parts = line.parts?.map((text, index) => (index % 2 ? element("mark", { title: say("echo") }, text) : text));
  return element("span", { class: "said", lang: language, dir: direction(line.text) }, ...(parts ?? [line.text]));
}

function logged({ outcome, level, text, feedback }) {
  const known = Object.hasOwn(SIGNS, outcome);
  const verdict = known ? element("b", { class: outcome }, `${SIGNS[outcome]} ${say(outcome)} ${level ?? ""}`) : element("b", {}, outcome);
  const words = [text, feedback].filter(Boolean).map((part) => element("bdi", { lang: "", dir: direction(part) }, part));
  return element("span", { class: "logged" }, outcome && verdict, ...words);
}

function row(line, language) {
  const who = element("bdi", { class: "who", title: line.who }, line.who || (line.log ? say("log") : ""));
  const extra = line.extra && element("small", { dir: "auto" }, line.extra);
  const body = element("div", {}, line.log ? logged(line) : speech(line, language), extra);
  return element("div", { class: line.aside ? "line aside" : "line" }, element("span", { class: "when" }, clock(line.time)), who, body);
}

function folded(run, language) {
  if (run.length <= RUN) return run.map((line) => row(line, language));
  const inner = run.slice(1, -1);
  const more = element("button", { class: "small fold" }, say("folded", { count: inner.length }));
  more.addEventListener("click", () => more.replaceWith(...inner.map((line) => row(line, language))));
  return [row(run[0], language), more, row(run.at(-1), language)];
}

function rows(lines, language) {
  const runs = [];
  for (const line of lines) line.log && runs.at(-1)?.[0].log ? runs.at(-1).push(line) : runs.push([line]);
  return runs.flatMap((run) => folded(run, language));
}

function summary(text) {
  const words = element("bdi", { lang: "", dir: direction(text) }, text);
  return element("p", { class: "summary" }, element("span", { class: "machine" }, say("machine-summary")), " ", words);
}

function heading({ session, problem }) {
  const name = /\p{L}/u.test(session.name) ? session.name : say("session", session);
  const facts = [element("b", { dir: "auto" }, name), element("span", { class: "muted" }, session.languageName)];
  const attributes = session.attributes.map((text) => element("bdi", { class: "tag" }, text));
  const task = problem && element("span", { class: "problem" }, say("problem"), " ", element("bdi", { lang: "", dir: direction(problem) }, problem));
  byId("session").replaceChildren(...facts, ...attributes, task || "");
}

export function showTimeline(item, address) {
  const { language } = item.session;
  const silent = item.lines.every((line) => line.log) && element("p", { class: "muted" }, say("silent"));
  const attributes = { id: "segment", "aria-current": "true", role: "group", tabindex: 0, "aria-label": say("segment", item) };
  const segment = element("div", attributes, ...item.lines.map((line) => row(line, language)), silent);
  segment.style.setProperty("--direction", direction(item.lines.map((line) => (line.log ? "" : line.text)).join("")));
  item.lines.forEach((line, index) => segment.children[index].classList.toggle("same", line.who === item.lines[index - 1]?.who));
  const [earlier, later] = [item.before, item.after].map((lines) => element("div", { class: "context" }, ...rows(lines, language)));
  if (item.summary) segment.prepend(summary(item.summary.text));
  shown = { address: `${address}${item.segment}/context/`, language, segment, earlier, later, cursors: { ...item.more } };
  heading(item);
  view.replaceChildren(earlier, segment, later);
  centre();
}

export function clearTimeline() {
  shown = null;
  view.replaceChildren();
  byId("session").replaceChildren();
}

// The largest type in which the whole segment fits. If none does, it says that it goes on.
function fit(segment) {
  segment.querySelector(".goes-on")?.remove();
  for (const setting of SETTINGS) {
    segment.className = setting;
    if (segment.scrollHeight <= segment.clientHeight) return;
  }
  const sign = element("div", { class: "goes-on" }, say("goes-on"));
  segment.append(sign);
  segment.onscroll = () => sign.classList.toggle("read", segment.scrollHeight - segment.scrollTop < segment.clientHeight + 8);
}

function centre() {
  if (!shown) return;
  fit(shown.segment);
  view.scrollTop = shown.segment.offsetTop - (view.clientHeight - shown.segment.offsetHeight) * 0.55;
  shown.restingAt = view.scrollTop;
}

// A segment too long for its box scrolls first.
export function scroll(step) {
  const before = shown.segment.scrollTop;
  shown.segment.scrollTop += 80 * step;
  if (shown.segment.scrollTop === before) view.scrollTop += 80 * step;
  extend(step < 0 ? "earlier" : "later");
}

async function extend(side) {
  const mine = shown;
  const cursor = mine?.cursors[side];
  const distance = side === "earlier" ? view.scrollTop : view.scrollHeight - view.clientHeight - view.scrollTop;
  if (cursor == null || distance > NEAR_EDGE) return;
  mine.cursors[side] = null;
  const { body } = await request(`${mine.address}?${new URLSearchParams({ [side]: cursor })}`);
  mine.cursors[side] = body ? body.more : cursor;
  if (!body || mine !== shown) return;
  const top = mine.segment.getBoundingClientRect().top;
  mine[side][side === "earlier" ? "prepend" : "append"](...rows(body.lines, mine.language));
  view.scrollTop += mine.segment.getBoundingClientRect().top - top;
}

view.addEventListener("scroll", () => view.scrollTop === shown?.restingAt || ["earlier", "later"].forEach(extend));
view.addEventListener("wheel", (event) => extend(event.deltaY < 0 ? "earlier" : "later"), { passive: true });
new ResizeObserver(centre).observe(view);
