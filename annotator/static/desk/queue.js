// The coder's segments: those loaded ahead, those just seen, and how many are done.
import { waiting } from "./outbox.js";
import { pause, request, signIn } from "./page.js";

const AHEAD = 20;
const REMEMBERED = 200;
export const isAnswered = (answer) => Boolean(answer) && answer.state !== "withdrawn";

export class Queue {
  #seen = new Map(); // by position
  #ahead = []; // unanswered segments, in order
  #given = new Map(); // this page's answers by segment, which are newer than anything the server has sent
  #from = 0; // `#ahead` holds every unanswered segment after this position, up to `#loadedTo`
  #loadedTo = 0;
  #loading = null;
  #exhausted = false;
  #generation = 0;

  constructor(boot, onOutdated) {
    Object.assign(this, { boot, onOutdated });
    for (const { answer } of waiting()) if (answer.round === boot.round) this.#given.set(answer.segment, answer);
    this.count(boot.progress);
    this.#append(boot.items);
  }

  // The server's figures do not know the answers that are still on their way.
  count({ done, total }) {
    const unsent = waiting().filter(({ answer }) => answer.round === this.boot.round);
    this.total = total;
    this.done = Math.min(total, done + unsent.reduce((sum, { about }) => sum + about.gain, 0));
  }

  answerOf = (item) => this.#given.get(item.segment) ?? item.answer;
  isOpen = (item) => !isAnswered(this.answerOf(item));

  record(item, answer) {
    this.done += isAnswered(answer) - !this.isOpen(item);
    this.#given.set(item.segment, answer);
  }

  learn(segment, feedback) {
    for (const item of this.#seen.values()) if (item.segment === segment) item.feedback = feedback;
  }

  // After a save that did not count, nothing loaded earlier can be trusted.
  forget(segment) {
    this.#given.delete(segment);
    this.#seen.clear();
    this.#restartAt(0);
  }

  // The first unanswered segment after `position`, else the first of all. Null when there is none.
  async nextOpen(position) {
    for (const from of [position, 0]) {
      if (from < this.#from) this.#restartAt(from);
      this.#from = from;
      for (;;) {
        this.#ahead = this.#ahead.filter((item) => item.position > from && this.isOpen(item));
        this.#loadedTo = Math.max(this.#loadedTo, from);
        if (this.#ahead.length) return this.#ahead[0];
        if (this.#exhausted) break;
        await this.topUp(3);
      }
      if (this.done >= this.total) break;
    }
    return null;
  }

  // The segment before (-1) or after (1) this position, answered or not. Undefined: the server is out of reach.
  async neighbour(position, step) {
    const known = this.#seen.get(position + step);
    if (known || position + step < 1) return known ?? null;
    const items = await this.#fetch({ [step > 0 ? "after" : "before"]: position, count: 1 });
    return items && (items.length ? this.remember(items[0]) : null);
  }

  remember(item) {
    this.#seen.delete(item.position);
    this.#seen.set(item.position, item);
    if (this.#seen.size > REMEMBERED) this.#seen.delete(this.#seen.keys().next().value);
    return item;
  }

  topUp(count = AHEAD - this.#ahead.length) {
    if (this.#exhausted || count < 1) return;
    return (this.#loading ??= this.#load(count).finally(() => (this.#loading = null)));
  }

  async #load(count) {
    const generation = this.#generation;
    const items = await this.#fetch({ after: this.#loadedTo, count, open: 1 });
    if (!items) return pause(1000);
    if (generation !== this.#generation) return;
    this.#append(items);
    this.#exhausted = items.length < count;
  }

  #append(items) {
    this.#ahead.push(...items.map((item) => this.remember(item)));
    this.#loadedTo = Math.max(this.#loadedTo, items.at(-1)?.position ?? 0);
  }

  #restartAt(position) {
    this.#generation += 1;
    [this.#ahead, this.#loadedTo, this.#exhausted, this.#from] = [[], position, false, position];
  }

  async #fetch(query) {
    const { status, body } = await request(`${this.boot.address}items/?${new URLSearchParams(query)}`);
    if (status === 401 || (body && body.owner !== this.boot.owner)) return signIn();
    if (status === 403 || status === 404) return this.onOutdated("locked");
    if (body && body.stamp !== this.boot.stamp) return this.onOutdated(body.stamp ? "changed" : "locked");
    return body?.items;
  }
}
