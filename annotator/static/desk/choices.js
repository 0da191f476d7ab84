// The codes, the note and the flag: what the coder has chosen for the segment on screen.
import { byId, direction, element, say } from "./page.js";

const panel = byId("codes");
const dimensions = [...panel.querySelectorAll("[data-dimension]")];
const inputs = [...panel.querySelectorAll("input[value]")];
const [none, note, flag] = ["none", "note", "flag"].map(byId);
const ROOMINESS = ["roomy", "snug", "compact", "dense"];
let fitted = ""; // the dimensions for which the layout was chosen

const asked = () => dimensions.filter((dimension) => !dimension.disabled);
const isOverlapping = (dimension) => dimension.dataset.kind === "any";
const hasChoice = (dimension) => Boolean(dimension.querySelector("input:checked"));
const labelOf = (input) => input.closest("label").querySelector("b").textContent;

// The roomiest layout in which every code is in view.
function fit() {
  for (const roominess of ROOMINESS) {
    panel.className = roominess;
    if (panel.scrollHeight <= panel.clientHeight) break;
  }
}

export function showChoices(item, { codes = [], note: text = "", flagged = false, nothing = false }) {
  for (const dimension of dimensions) dimension.disabled = !item.asked.includes(Number(dimension.dataset.dimension));
  for (const input of inputs) input.checked = !input.matches(":disabled") && codes.includes(Number(input.value));
  none.disabled = !asked().some(isOverlapping);
  none.checked = nothing && !none.disabled && !asked().filter(isOverlapping).some(hasChoice);
  note.value = text;
  note.dir = direction(text);
  note.hidden = !text;
  flag.setAttribute("aria-pressed", flagged);
  if (String(item.asked) !== fitted) fit();
  fitted = String(item.asked);
}

export function chosen() {
  const codes = inputs.filter((input) => input.checked).map((input) => Number(input.value));
  const flagged = flag.getAttribute("aria-pressed") === "true";
  return { codes, note: note.value.trim().toWellFormed(), flagged, nothing: none.checked };
}

export const labels = (codes) => inputs.filter((input) => codes.includes(Number(input.value))).map(labelOf).join(", ");

// Why the choice is no answer yet. Nothing ticked is not "no code applies": the coder has to say that.
export function missing() {
  const unanswered = asked().find((dimension) => !isOverlapping(dimension) && !hasChoice(dimension));
  if (unanswered) return say("choose-one", { dimension: unanswered.querySelector("legend b").textContent });
  return none.disabled || none.checked || asked().filter(isOverlapping).some(hasChoice) ? "" : say("choose-any");
}

export const isSingleChoice = () => asked().length === 1 && !isOverlapping(asked()[0]);
export const inputFor = (key) => panel.querySelector(`input[data-key="${CSS.escape(key)}"]:enabled`);
export const toggleFlag = () => flag.setAttribute("aria-pressed", flag.getAttribute("aria-pressed") !== "true");

export function openNote() {
  note.hidden = false;
  note.focus();
}

// Practice: the team's label beside the coder's own choice. Null: the team has none that may be shown.
export function showFeedback(feedback, codes) {
  const box = byId("feedback");
  box.hidden = feedback === undefined;
  box.className = "notice";
  if (!feedback) return box.replaceChildren(say("no-feedback"));
  const missed = feedback.codes.filter((code) => !codes.includes(code));
  const extra = codes.filter((code) => feedback.covers.includes(code) && !feedback.codes.includes(code));
  const same = !missed.length && !extra.length;
  box.classList.add(same ? "success" : "warning");
  const lines = [
    say("team-label", { codes: labels(feedback.codes) || say("nothing") }),
    missed.length > 0 && say("missed", { codes: labels(missed) }),
    extra.length > 0 && say("extra", { codes: labels(extra) }),
    ...feedback.reasons.map((reason) => say("ruling", { reason })),
  ];
  const details = lines.filter(Boolean).map((line) => element("div", { dir: "auto" }, line));
  box.replaceChildren(element("b", {}, same ? `✓ ${say("same")}` : `≠ ${say("differs")}`), ...details);
}

panel.addEventListener("input", ({ target }) => {
  if (target === none && none.checked) for (const input of inputs) input.checked &&= input.type !== "checkbox";
  else if (target.type === "checkbox") none.checked = false;
});
note.addEventListener("input", () => (note.dir = direction(note.value)));
new ResizeObserver(fit).observe(panel);
