// Answers wait in localStorage until the server has them. Each has its own key, so tabs cannot overwrite each other.
// The keys carry the user, and so does each request: whoever signs in next sends nothing of another's.
import { byId, element, request, say } from "./page.js";

const { owner, address } = byId("outbox").dataset;
const WAITING = `codealoud:${owner}:waiting:`;
const TROUBLE = `codealoud:${owner}:trouble:`;
const RETRY = 2000;

// Events: "change", "stored" and "trouble" (detail: the entry with the reply), and "signedout".
// `alongside(answer)` may add to a request, though not to a repeated one: the addition might be why it failed.
export const outbox = Object.assign(new EventTarget(), { alongside: () => ({}) });
const tell = (type, detail) => outbox.dispatchEvent(new CustomEvent(type, { detail }));
let sending = false;
let retry;
let failing = false;

function entries(prefix) {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  const found = keys.map((key) => JSON.parse(localStorage.getItem(key))).filter(Boolean);
  return found.sort((a, b) => a.order - b.order);
}

export const waiting = () => entries(WAITING);
export const refused = () => entries(TROUBLE).filter((entry) => !entry.reply.kept);
export const isFailing = () => failing;

// `about` describes the answer to its coder, should it not count: { title, text, link }.
export function post(answer, about) {
  const order = (waiting().at(-1)?.order ?? 0) + 1;
  localStorage.setItem(WAITING + answer.client_id, JSON.stringify({ order, answer, about }));
  changed();
  setTimeout(send); // once the next segment is on its way to the screen
}

// The random part of a UUID; crypto.randomUUID is missing on a team server without HTTPS.
export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

function deliver(answer) {
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
  const headers = { "Content-Type": "application/json", "X-CSRFToken": token };
  const body = JSON.stringify({ owner, ...answer, ...(failing ? {} : outbox.alongside(answer)) });
  return request(address, { method: "POST", headers, keepalive: true, body });
}

function settle(entry, reply) {
  const id = entry.answer.client_id;
  if (reply.trouble) localStorage.setItem(TROUBLE + id, JSON.stringify({ ...entry, reply }));
  localStorage.removeItem(WAITING + id);
  failing = false;
  tell(reply.trouble ? "trouble" : "stored", { ...entry, reply });
  changed();
}

// An answer on which the server fails holds up only the later revisions of its own segment.
async function sendAll() {
  const held = new Set();
  const place = ({ answer }) => `${answer.round}:${answer.segment}`;
  for (let entry; (entry = waiting().find((other) => !held.has(place(other)))); ) {
    const { status, body } = await deliver(entry.answer);
    if (status === 200) settle(entry, body);
    else if (status === 400 || status === 413) settle(entry, { kept: false, trouble: say("unreadable") });
    else if (status === 500) held.add(place(entry));
    else return status === 401 || status === 403 ? tell("signedout") : undefined;
  }
}

async function send() {
  if (sending) return;
  sending = true;
  clearTimeout(retry);
  try {
    await sendAll();
  } finally {
    sending = false;
    failing = waiting().length > 0;
    if (failing) retry = setTimeout(send, RETRY);
    changed();
  }
}

function notice({ answer, about, reply }) {
  const dismiss = element("button", { class: "small" }, say("dismiss"));
  dismiss.addEventListener("click", () => {
    localStorage.removeItem(TROUBLE + answer.client_id);
    changed();
  });
  const given = [about.text, answer.note].filter(Boolean).join(" · ");
  const words = [element("b", {}, about.title), " ", reply.trouble, " ", element("bdi", {}, say("given", { given }))];
  const open = about.link && element("a", { class: "button small", href: about.link }, say("look"));
  const attributes = { class: `notice row ${reply.kept ? "warning" : "error"}`, "data-answer": answer.client_id };
  return element("div", attributes, element("span", { class: "grow" }, ...words), open, dismiss);
}

function changed() {
  const troubles = entries(TROUBLE);
  const shown = [...byId("troubles").children].map((child) => child.dataset.answer);
  if (String(shown) !== String(troubles.map((entry) => entry.answer.client_id))) {
    byId("troubles").replaceChildren(...troubles.map(notice));
  }
  const count = waiting().length;
  byId("unsent").hidden = !(failing && count);
  byId("unsent").textContent = say("unsent", { count });
  tell("change");
}

addEventListener("storage", changed);
addEventListener("online", send);
setInterval(() => failing || !waiting().length || send(), 5 * RETRY); // what a closed tab left behind
changed();
send();
