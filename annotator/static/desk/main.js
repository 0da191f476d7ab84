// The coding loop: show a segment, take the answer, move on. Nothing in it waits for a save.
import * as choices from "./choices.js";
import { listen, setting } from "./keys.js";
import { newId, outbox, post, waiting } from "./outbox.js";
import { byId, request, say, signIn } from "./page.js";
import { isAnswered, Queue } from "./queue.js";
import { changeSpeed, play, replay, showSession } from "./session.js";
import { showProgress, showStatus, Stopwatch } from "./status.js";
import { clearTimeline, scroll, showTimeline } from "./timeline.js";

const boot = JSON.parse(byId("boot").textContent);
const queue = new Queue(boot, (reason) => void (byId(reason).open || byId(reason).showModal()));
const stopwatch = new Stopwatch();
const oneKey = setting("one-key");
const draftKey = ({ segment }) => `codealoud:${boot.owner}:draft:${boot.round}:${segment}`;
const tell = (message) => void (byId("message").textContent = message);
const PAST_THE_END = 2 ** 30;
let item = null; // null while loading, and at the end
let position = 0;
let revising = false; // whether the segment had an answer when it was shown
let moving = false; // while the next segment is being found, keys rest
let untouched = "";
let turn = 0;

const isChanged = () => Boolean(item) && JSON.stringify(choices.chosen()) !== untouched;

function view(name) {
  for (const id of ["timeline", "loading", "end"]) byId(id).hidden = id !== name;
  byId("answer").inert = byId("save").disabled = byId("session").hidden = name !== "timeline";
}

function showAnswer() {
  const answer = queue.answerOf(item);
  choices.showChoices(item, { ...answer, nothing: answer?.state === "coded" && !answer.outdated });
  untouched = JSON.stringify(choices.chosen());
  const draft = sessionStorage[draftKey(item)];
  if (draft) choices.showChoices(item, JSON.parse(draft));
  const state = answer?.outdated ? "outdated" : answer?.state;
  byId("standing").textContent = state ? say(`is-${state}`, { reason: answer.skip_reason }) : "";
  byId("earlier-answer").hidden = !answer;
  byId("revert").hidden = !isChanged();
  byId("withdraw").hidden = !isAnswered(answer);
  byId("history").href = `${boot.address}answers/?segment=${item.segment}`;
  byId("one-key").parentElement.hidden = !choices.isSingleChoice();
  choices.showFeedback(answer?.state === "coded" ? item.feedback : undefined, answer?.codes);
  tell(item.asked.length ? "" : say("not-asked"));
  showProgress(queue, boot.pace);
  showStatus(isChanged());
}

function show(next) {
  [item, position, revising, moving] = [next, next.position, !queue.isOpen(next), false];
  view("timeline");
  showAnswer();
  showTimeline(item, boot.address);
  stopwatch.restart();
  showSession(item, boot.address);
  requestAnimationFrame(() => setTimeout(() => item && queue.topUp(position))); // after the paint
}

function leave(name) {
  item = null;
  clearTimeline();
  showSession(null);
  view(name);
  showStatus(false);
}

async function showEnd() {
  if (byId("end").hidden) leave("end");
  const unsent = waiting().length > 0;
  byId("end-waiting").hidden = !unsent;
  byId("end-ready").hidden = true;
  if (unsent) return;
  const { status, body } = await request(`${boot.address}progress/`);
  if (byId("end").hidden) return;
  if ([401, 403, 404].includes(status)) return location.reload();
  if (!body) return setTimeout(() => byId("end").hidden || showEnd(), 2000);
  queue.count(body);
  showProgress(queue, boot.pace);
  if (body.done < body.total) return location.replace(boot.address); // work came in, or an answer did not count
  byId("end-summary").textContent = say("summary", body);
  byId("end-ready").hidden = false;
}

// Show what `finding` brings. A segment that is loaded already appears in the same frame.
async function go(finding) {
  const [mine, from] = [++turn, item];
  moving = true;
  const slow = setTimeout(() => mine === turn && leave("loading"), 120);
  const next = await finding;
  clearTimeout(slow);
  if (mine !== turn) return;
  if (next) return show(next);
  if (next === null) {
    [position, moving] = [PAST_THE_END, false];
    return showEnd();
  }
  await (from ? show(from) : go(queue.nextOpen(position)));
  tell(say("unreachable"));
}

async function following() {
  return (revising && (await queue.neighbour(position, 1))) || queue.nextOpen(position);
}

function give(state, details = {}) {
  const { codes, note, flagged } = choices.chosen();
  const answer = {
    client_id: newId(),
    replaces: queue.answerOf(item)?.client_id ?? null,
    ...{ round: boot.round, segment: item.segment, version: boot.version, text_revision: item.textRevision, summary: item.summary?.id },
    ...{ state, codes: state === "coded" ? codes : [], asked: item.asked, note, flagged, seconds: stopwatch.seconds },
    ...details,
  };
  const text = state === "coded" ? choices.labels(codes) || say("nothing") : say(`is-${state}`, { reason: details.skip_reason });
  const about = { title: say("about", item), text, link: `${boot.address}answers/?segment=${item.segment}` };
  try {
    post(answer, { ...about, gain: isAnswered(answer) - !queue.isOpen(item) });
  } catch {
    return tell(say("no-storage"));
  }
  if (queue.isOpen(item)) boot.pace.push(answer.seconds);
  queue.record(item, answer);
  sessionStorage.removeItem(draftKey(item));
  showAnswer();
  return true;
}

function save() {
  const answer = queue.answerOf(item);
  if (isAnswered(answer) && !isChanged() && !answer.outdated) return go(following());
  const { codes, nothing } = choices.chosen();
  if (answer?.state === "skipped" && !codes.length && !nothing) return skip(answer.skip_reason);
  if (choices.missing()) return tell(choices.missing());
  if (give("coded") && !boot.practice) go(following()); // practice stays, for the feedback
}

const skip = (reason) => give("skipped", { skip_reason: reason.toWellFormed() }) && go(following());

// A change to a saved answer is saved or dropped before the coder moves on. Other drafts wait in their segment.
const mayLeave = () => !isChanged() || queue.isOpen(item) || tell(say("unsaved-change"));

async function step(direction) {
  if (!mayLeave()) return;
  const from = item;
  const found = queue.neighbour(position, direction);
  go(found.then((next) => (next === null ? ((direction < 0 && from) || queue.nextOpen(position)) : next)));
}

function edited() {
  if (isChanged()) sessionStorage[draftKey(item)] = JSON.stringify(choices.chosen());
  else sessionStorage.removeItem(draftKey(item));
  tell("");
  byId("revert").hidden = !isChanged();
  showStatus(isChanged());
}

const always = {
  back: () => (moving && item) || step(-1),
  resume: () => mayLeave() && go(queue.nextOpen(0)),
  help: () => byId("help").showModal(),
  definitions: () => byId("definitions").showModal(),
};
const onSegment = {
  save,
  play,
  replay: () => replay(),
  speed: changeSpeed,
  forward: () => step(1),
  up: () => scroll(-1),
  down: () => scroll(1),
  note: choices.openNote,
  flag: () => (choices.toggleFlag(), edited()),
  skip: () => byId("skipping").showModal(),
  withdraw: () => queue.isOpen(item) || give("withdrawn"),
  revert: () => (sessionStorage.removeItem(draftKey(item)), showAnswer()),
};

function choose(key) {
  const input = item && !moving && choices.inputFor(key);
  if (!input) return false;
  input.click();
  if (oneKey.checked && choices.isSingleChoice()) save();
  return true;
}

listen((name) => (always[name] ?? (item && !moving ? onSegment[name] : null))?.(), choose);
byId("answer").addEventListener("input", () => item && edited());
byId("skipping").addEventListener("submit", ({ target, submitter }) => {
  const reason = submitter.value || target.elements.reason?.value.trim();
  target.reset();
  if (reason && item) skip(reason);
});
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("close", () => document.activeElement.blur());
}

outbox.addEventListener("change", () => {
  showStatus(isChanged());
  if (!byId("end").hidden && !byId("end-waiting").hidden) showEnd();
});
outbox.alongside = ({ round }) => (item && round === boot.round ? { wanted: queue.wanted(position) } : {});
outbox.addEventListener("signedout", signIn);
outbox.addEventListener("stored", ({ detail: { answer, reply } }) => {
  if (reply.loaded) queue.receive(reply.loaded);
  if (!boot.practice || answer.round !== boot.round) return;
  queue.learn(answer.segment, reply.feedback);
  if (item?.segment === answer.segment && queue.answerOf(item).state === "coded") {
    choices.showFeedback(reply.feedback, queue.answerOf(item).codes);
  }
});
outbox.addEventListener("trouble", async ({ detail: { answer } }) => {
  if (answer.round === boot.round) queue.forget(answer.segment);
  if (item?.segment === answer.segment) go(queue.neighbour(position - 1, 1));
  else if (item) queue.topUp(position);
  const { body } = await request(`${boot.address}progress/`);
  if (body) queue.count(body);
  showProgress(queue, boot.pace);
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

history.replaceState(null, "", boot.address); // a reload resumes, whichever segment the address named
showProgress(queue, boot.pace);
boot.chosen.length ? show(queue.remember(boot.chosen[0])) : go(queue.nextOpen(0));
