// Keys and buttons lead to the same actions: a button names its action in data-do, and its key in data-key.
import { byId } from "./page.js";

// A setting that this browser remembers, shown as a checkbox.
export function setting(id) {
  const [box, key] = [byId(id), `codealoud:${id}`];
  box.checked = localStorage[key] !== "off";
  box.addEventListener("change", () => (localStorage[key] = box.checked ? "on" : "off"));
  return box;
}

const shortcuts = setting("shortcuts");

// Digits go by their place, since AZERTY shifts them. Letters go by what they type, and by place in other scripts.
function nameOf({ key, code, shiftKey }) {
  const digit = /^\d$/.test(key) ? key : code.match(/^Digit(\d)$/)?.[1];
  if (digit) return digit;
  const letter = /^[a-z]$/i.test(key) ? key : /^[^\0-~]$/u.test(key) && code.match(/^Key(\w)$/)?.[1];
  if (letter) return `${shiftKey ? "Shift+" : ""}${letter.toLowerCase()}`;
  return key === " " ? "Space" : key;
}

function typing(event, act) {
  if (event.target.id !== "note") return;
  if (event.key === "Escape") event.target.blur();
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  event.target.blur();
  act("save");
}

// `act(name)` runs an action; `choose(key)` says whether the key belongs to a code.
export function listen(act, choose) {
  document.addEventListener("keydown", (event) => {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey || !event.code) return;
    const key = nameOf(event);
    const field = event.target.matches("textarea, input[type=text]");
    if (event.repeat && (key === "Enter" || !(field || /^(Arrow(Up|Down)|Tab)$/.test(key)))) return event.preventDefault();
    if (field) return typing(event, act);
    if (key === "Enter" && event.target.matches("a, button, summary")) return;
    if (key === "Space" && event.target.matches("button, summary, input")) return;
    if (key.startsWith("Arrow") && event.target.matches("input[type=radio]")) return;
    if (!shortcuts.checked && /^(Shift\+)?.$/.test(key)) return;
    const dialog = document.querySelector("dialog[open]");
    const button = (dialog ?? byId("desk")).querySelector(`:is(a, button)[data-key="${CSS.escape(key)}"]`);
    if (button) button.click();
    else if (dialog) return;
    else if (key === "ArrowUp" || key === "ArrowDown") act(key === "ArrowUp" ? "up" : "down");
    else if (!choose(key)) return;
    event.preventDefault();
  });

  document.addEventListener("click", (event) => {
    // After a click with the mouse, Enter must save, and not press the same control again.
    const control = event.target.closest("button, label");
    if (event.detail && control && !control.closest("dialog")) {
      control.blur();
      setTimeout(() => control.control?.blur());
    }
    const action = control?.dataset.do;
    if (action && !(action === "save" && event.detail > 1)) act(action); // a double click saves once
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open &&= menu.contains(event.target);
  });
}
