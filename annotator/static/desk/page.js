// What the desk's modules share: elements, translated words and requests.
export const byId = (id) => document.getElementById(id);

// Strings among the children become text nodes, so research text is never read as markup.
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value != null) made.setAttribute(name, value);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

// The templates hold each sentence in an element with data-word, and {name} marks its placeholders.
export function say(word, values = {}) {
  const sentence = document.querySelector(`[data-word="${word}"]`).textContent;
  return sentence.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(document.documentElement.lang));
}

export function clock(seconds) {
  if (seconds == null) return "";
  const digits = new Date(Math.abs(seconds) * 1000).toISOString().slice(11, 19).replace(/^00:|^0/, "");
  return seconds <= -1 ? `−${digits}` : digits;
}

// By the majority of its letters: dir="auto" goes by the first, and so turns an Arabic line that begins with H2O around.
export function direction(text) {
  const letters = text.match(/\p{L}/gu)?.length ?? 0;
  const leftward = text.match(/(?=\p{L})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff]/gu)?.length ?? 0;
  return 2 * leftward > letters ? "rtl" : "ltr";
}

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

// Resolves to { status, body }. Status 0: no reply; 401: the sign-in is gone.
export async function request(address, options = {}) {
  try {
    const reply = await fetch(address, { redirect: "manual", signal: AbortSignal.timeout(15000), ...options });
    if (reply.type === "opaqueredirect") return { status: 401 };
    if (!reply.ok) return { status: reply.status };
    return { status: 200, body: await reply.json() };
  } catch {
    return { status: 0 };
  }
}

export function signIn() {
  const next = new URLSearchParams({ next: location.pathname });
  location.assign(`${byId("outbox").dataset.signIn}?${next}`);
}
