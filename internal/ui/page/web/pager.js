import { giveFocus, hasFocus, setText } from "./dom.js";
import { Reader } from "./reader.js";
import { count, joined, sentence } from "./words.js";

const TOO_MANY = "There is more than this page can show. Narrow a search of the history, or use “yesman history”.";

/** Keeps a section showing the newest items of a route, with its "more" button and its failures. */
export class Pager {
  #section;
  #reader;
  #step;
  #draw;
  #query;
  #options;
  #lastShown = 0;

  /** options has the first query, the words for a list that is too long, and onFailure. */
  constructor(section, route, step, draw, { query, ...options } = {}) {
    this.#options = options;
    this.#section = section;
    this.#reader = new Reader(route, (reply, query) => this.#show(reply, query));
    this.#step = step;
    this.#draw = draw;
    this.#query = { ...query, last: step };
    this.#part("more").addEventListener("click", () => this.extend(this.#query.last));
  }

  follow(revision) {
    this.#reader.follow(revision, this.#query);
  }

  search(query) {
    this.#query = { ...query, last: this.#step };
    this.#reader.read(this.#query);
  }

  /** Reads again as many items as are shown, so that the reader's place is kept. */
  refresh() {
    this.#reader.read(this.#query);
  }

  /** Changes the query of later reads. */
  pin(part) {
    this.#query = { ...this.#query, ...part };
  }

  /** Reads so many items further back. */
  extend(by) {
    this.#query = { ...this.#query, last: this.#query.last + by };
    this.#reader.read(this.#query);
  }

  #part = (name) => this.#section.querySelector(`:scope > .${name}`);

  #rows = () => [...this.#section.querySelectorAll("summary, li > .buttons > :first-child")].filter((row) => row.checkVisibility());

  #show(reply, query) {
    const { error, more, capped, damaged } = reply;
    setText(this.#part("failure"), error ? sentence(error.message) : "");
    if (error) return this.#options.onFailure?.();
    const isExtended = query.last > this.#lastShown && hasFocus(this.#part("more"));
    const before = new Set(isExtended ? this.#rows() : []);
    this.#lastShown = query.last;
    this.#draw(reply, query);
    const canShowMore = more && !capped;
    // The reader goes on at the first new row, or stays at the end of the list.
    const firstNew = isExtended && this.#rows().find((row) => !before.has(row));
    if (firstNew) giveFocus(firstNew);
    else if (!canShowMore && hasFocus(this.#part("more"))) giveFocus(this.#rows().at(-1) ?? this.#section);
    this.#part("more").hidden = !canShowMore;
    setText(
      this.#part("footnote"),
      joined(more && capped && (this.#options.tooMany ?? TOO_MANY), damaged > 0 && `Skipped ${count(damaged, "damaged line")}.`),
    );
  }
}
