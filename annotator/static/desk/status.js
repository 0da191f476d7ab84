// The top bar: progress, time left, and what the server has.
import { isFailing, refused, waiting } from "./outbox.js";
import { byId, say } from "./page.js";

const RECENT = 30;

function timeLeft(left, pace) {
  const recent = pace.slice(-RECENT).sort((a, b) => a - b);
  if (recent.length < 3 || !left) return "";
  const minutes = Math.ceil((left * recent[recent.length >> 1]) / 60); // the median, which a coffee break does not move
  return minutes < 100 ? say("minutes", { minutes }) : say("hours", { hours: Math.round(minutes / 60) });
}

export function showProgress({ done, total }, pace) {
  const parts = [say("progress", { done, total }), timeLeft(total - done, pace)];
  byId("progress-text").textContent = parts.filter(Boolean).join(" · ");
  Object.assign(byId("progress"), { max: total || 1, value: done });
}

export function showStatus(hasDraft) {
  const [unsent, lost] = [waiting().length, refused().length];
  const state = lost ? "refused" : unsent ? (isFailing() ? "waiting" : "sending") : hasDraft ? "draft" : "saved";
  const [status, text] = [byId("status"), say(state, { count: lost || unsent })];
  status.className = state;
  if (status.textContent !== text) status.textContent = text;
}

// Seconds for which a segment was on screen in a tab that was showing.
export class Stopwatch {
  #spent = 0;
  #since = performance.now();

  constructor() {
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.#spent += performance.now() - this.#since;
      this.#since = performance.now();
    });
  }

  restart() {
    [this.#spent, this.#since] = [0, performance.now()];
  }

  get seconds() {
    return Math.round(this.#spent + performance.now() - this.#since) / 1000;
  }
}
