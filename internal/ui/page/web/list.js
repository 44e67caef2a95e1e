import { hasFocus } from "./dom.js";

/**
 * Keeps a container's children in step with items that have ids, without
 * rebuilding them: focus, selections and typed text outlive an update.
 *
 * create(item) returns a row: { element, update?(item), stay?() }. A row whose
 * item has gone keeps its place for as long as stay returns true.
 */
export class List {
  #container;
  #create;
  #rows = new Map();

  constructor(container, create) {
    this.#container = container;
    this.#create = create;
  }

  show(items) {
    const byId = new Map(items.map((item) => [item.id, item]));
    const staying = this.#dropAllBut(byId);
    let next = this.#container.firstChild;
    for (const [id, item] of byId) {
      if (!this.#rows.has(id)) this.#rows.set(id, this.#create(item));
      const row = this.#rows.get(id);
      row.update?.(item);
      // Moving an element takes its focus away, so the others move around it.
      while (staying.has(next) || (hasFocus(row.element) && next !== row.element)) {
        const passed = next;
        next = next.nextSibling;
        if (!staying.has(passed)) passed.remove();
      }
      if (next === row.element) next = next.nextSibling;
      else this.#container.insertBefore(row.element, next);
    }
  }

  row(id) {
    return this.#rows.get(id);
  }

  #dropAllBut(wanted) {
    const staying = new Set();
    for (const [id, row] of this.#rows) {
      if (wanted.has(id)) continue;
      if (row.stay?.()) {
        staying.add(row.element);
        continue;
      }
      // The heading, never the next row: a key meant for this row must not land on that one.
      if (hasFocus(row.element)) this.#container.closest("section, dialog").querySelector("h2").focus({ preventScroll: true });
      row.element.remove();
      this.#rows.delete(id);
    }
    return staying;
  }
}
