// The coder's segments: those loaded ahead, those just seen, and how many are done.
import { waiting } from "./outbox.js";
import { pause, request, signIn } from "./page.js";

const AHEAD = 20;
const FEW = 3;
const REMEMBERED = 200;
export const isAnswered = (answer) => Boolean(answer) && answer.state !== "withdrawn";

export class Queue {
  #known = new Map(); // by position. It holds every unanswered segment after #from, up to #to
  #from = 0;
  #to = 0;
  #given = new Map(); // this page's answers by segment, which are newer than anything the server has sent
  #loading = null;
  #searches = 0;

  constructor(boot, onOutdated) {
    Object.assign(this, { boot, onOutdated });
    for (const { answer } of waiting()) if (answer.round === boot.round) this.#given.set(answer.segment, answer);
    this.count(boot.progress);
    this.receive({ ...boot, after: 0, count: 1 });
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
    for (const item of this.#known.values()) if (item.segment === segment) item.feedback = feedback;
  }

  // After a save that did not count, nothing loaded earlier can be trusted.
  forget(segment) {
    this.#given.delete(segment);
    this.#known.clear();
    this.#restartAt(0);
  }

  // The first unanswered segment after `position`, else the first of all. Null when there is none.
  async nextOpen(position) {
    const search = ++this.#searches;
    for (const from of [position, 0]) {
      while (search === this.#searches) {
        if (from < this.#from || from > this.#to) this.#restartAt(from);
        const [first] = this.#openAfter(from);
        if (first) return first;
        if (this.#to === Infinity) break;
        await this.topUp(from, FEW);
      }
      if (this.done >= this.total) break;
    }
    return null;
  }

  #openAfter(position) {
    const ahead = [...this.#known.values()].filter((item) => item.position > position && item.position <= this.#to);
    return ahead.filter(this.isOpen).sort((a, b) => a.position - b.position);
  }

  // The segment before (-1) or after (1) this position, answered or not. Undefined: the server is out of reach.
  async neighbour(position, step) {
    const known = this.#known.get(position + step);
    if (known || position + step < 1) return known ?? null;
    const items = await this.#fetch({ [step > 0 ? "after" : "before"]: position, count: 1 });
    return items && (items.length ? this.remember(items[0]) : null);
  }

  remember(item) {
    this.#known.delete(item.position);
    this.#known.set(item.position, item);
    const oldest = this.#known.size > REMEMBERED && [...this.#known.values()].find((old) => !this.isOpen(old));
    if (oldest) this.#known.delete(oldest.position);
    return item;
  }

  // What would fill the store of segments after `position`. Each save takes this along.
  wanted(position, store = AHEAD) {
    if (position > this.#to) this.#restartAt(position);
    if (this.#to === Infinity) return { after: 0, count: 0 };
    return { after: this.#to, count: Math.max(0, store - this.#openAfter(position).length) };
  }

  receive({ after, count, items, stamp }) {
    if (stamp !== this.boot.stamp) return this.onOutdated("changed");
    if (after !== this.#to) return;
    for (const item of items) this.#to = this.remember(item).position;
    if (items.length < count) this.#to = Infinity;
  }

  // For when saves do not keep the store filled.
  topUp(position, store = AHEAD) {
    const wanted = this.wanted(position, store);
    if (wanted.count < FEW) return;
    return (this.#loading ??= this.#load(wanted).finally(() => (this.#loading = null)));
  }

  async #load(wanted) {
    const items = await this.#fetch({ ...wanted, open: 1 });
    return items ? this.receive({ ...wanted, items, stamp: this.boot.stamp }) : pause(1000);
  }

  #restartAt(position) {
    this.#from = this.#to = position;
  }

  async #fetch(query) {
    const { status, body } = await request(`${this.boot.address}items/?${new URLSearchParams(query)}`);
    if (status === 401 || (body && body.owner !== this.boot.owner)) return signIn();
    if (status === 403 || status === 404) return this.onOutdated("locked");
    if (body && body.stamp !== this.boot.stamp) return this.onOutdated(body.stamp ? "changed" : "locked");
    return body?.items;
  }
}
