// Finished runs, one line each.

import { badge, byId, el } from "./dom.js";
import { List } from "./list.js";
import { Pager } from "./pager.js";
import { count, duration, joined, timeElement } from "./words.js";

const FIRST_RUNS = 6;

function figures(run) {
  return joined(
    `${run.accepted.toLocaleString()} accepted`,
    `${run.held} held`,
    `${count(run.files_changed, "file")} changed`,
    duration(run.seconds) + (run.waited_seconds > 0 ? ` (${duration(run.waited_seconds)} waiting)` : ""),
  );
}

function row({ time, workspace, text, error, run }) {
  return {
    element: el(
      "li",
      { class: error ? "dead" : false },
      el("span.sign", { role: "img", "aria-label": error ? "Ended on an error" : "Finished" }, error ? "!" : "✓"),
      el("p.name", { title: text }, el("bdi.clip", {}, text), el("bdi.meta.clip", {}, workspace)),
      el("span.meta.figures", {}, run && figures(run)),
      el("span.meta.when", {}, timeElement(time, "ago")),
      error && el("p.error", {}, badge("bad", "Ended on an error"), " ", error),
    ),
  };
}

const list = new List(byId("runs").querySelector(".records"), row);
const pager = new Pager(byId("runs"), "runs", FIRST_RUNS, (records) => list.show(records));

export const showRuns = (state) => pager.follow(state.history);
