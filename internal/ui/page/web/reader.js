import { read } from "./server.js";

const MIN_REST_MS = 1000;
// A search may read the whole history. Resting for longer than it took leaves YesMan to its work.
const REST_PER_MS_READ = 5;

/** Reads a route whenever what lies behind it has changed, and passes show the reply or { error }. */
export class Reader {
  #route;
  #show;
  #query = {};
  #revision;
  #stale = false;
  #busy = false;
  #latestRead = 0;
  #rest;

  constructor(route, show) {
    this.#route = route;
    this.#show = show;
  }

  /** Reads again, as soon as it has rested, if the revision is a new one. */
  follow(revision, query = this.#query) {
    if (revision !== this.#revision) this.#stale = true;
    this.#revision = revision;
    this.#query = query;
    if (this.#stale && !this.#busy) this.read();
  }

  /** Reads at once. */
  async read(query = this.#query) {
    clearTimeout(this.#rest);
    this.#query = query;
    this.#stale = false;
    this.#busy = true;
    const thisRead = ++this.#latestRead;
    const began = performance.now();
    const reply = await read(this.#route, query).catch((error) => ({ error }));
    if (thisRead !== this.#latestRead) return;
    if (reply.error) this.#revision = undefined; // The next update, whatever it is, brings another try.
    const rest = Math.max(MIN_REST_MS, (performance.now() - began) * REST_PER_MS_READ);
    this.#rest = setTimeout(() => {
      this.#busy = false;
      this.follow(this.#revision);
    }, rest);
    this.#show(reply, query);
  }
}
