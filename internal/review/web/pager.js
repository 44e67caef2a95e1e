import { hasFocus, setText } from "./dom.js";
import { read } from "./server.js";
import { count, joined, sentence } from "./words.js";

const MIN_REST_MS = 1000;
// A search may read the whole history. Resting for longer than it took leaves YesMan to its work.
const REST_PER_MS_READ = 5;

/** Keeps a section showing the newest records of a route, with its "more" button and its failures. */
export class Pager {
  #section;
  #route;
  #step;
  #draw;
  #query = {};
  #last;
  #revision;
  #stale = false;
  #busy = false;
  #latestRead = 0;
  #rest;

  constructor(section, route, step, draw) {
    this.#section = section;
    this.#route = route;
    this.#step = this.#last = step;
    this.#draw = draw;
    section.querySelector(".more").addEventListener("click", () => {
      this.#last *= 2;
      this.#read();
    });
  }

  /** Reads again, as soon as it has rested, if the history has changed. */
  follow(revision) {
    if (revision !== this.#revision) this.#stale = true;
    this.#revision = revision;
    if (this.#stale && !this.#busy) this.#read();
  }

  search(query) {
    this.#query = query;
    this.#last = this.#step;
    this.#read();
  }

  async #read() {
    clearTimeout(this.#rest);
    this.#stale = false;
    this.#busy = true;
    const thisRead = ++this.#latestRead;
    const began = performance.now();
    const reply = await read(this.#route, { ...this.#query, last: this.#last }).catch((error) => ({ error }));
    if (thisRead !== this.#latestRead) return;
    if (reply.error) this.#revision = undefined; // The next state, whatever it is, brings another try.
    this.#show(reply);
    this.#rest = setTimeout(
      () => {
        this.#busy = false;
        this.follow(this.#revision);
      },
      Math.max(MIN_REST_MS, (performance.now() - began) * REST_PER_MS_READ),
    );
  }

  #show({ error, records, more, capped, damaged }) {
    const part = (name) => this.#section.querySelector(`:scope > .${name}`);
    setText(part("failure"), error ? sentence(error.message) : "");
    if (error) return;
    this.#draw(records);
    part("empty").hidden = records.length > 0;
    const canShowMore = more && !capped;
    if (!canShowMore && hasFocus(part("more"))) this.#section.querySelector("h2").focus({ preventScroll: true });
    part("more").hidden = !canShowMore;
    setText(
      part("footnote"),
      joined(
        more && capped && "There is more than this page can show. Narrow the search, or use “yesman history”.",
        damaged > 0 && `Skipped ${count(damaged, "damaged line")}.`,
      ),
    );
  }
}
