// Runs that ended on an error. YesMan forgets them once seen; the page keeps them until dismissed.

import { button, byId, el } from "./dom.js";
import { List } from "./list.js";
import { send } from "./server.js";
import { timeElement } from "./words.js";

const SEEN_AFTER_MS = 2000;

const seen = new Set();
const dismissed = new Set();
let unseen = [];
let timer;

const list = new List(byId("dead-runs"), (run) => ({
  element: el(
    "div.notice.dead-run",
    { "data-tone": "bad" },
    el(
      "div",
      {},
      el("strong", {}, "A run ended on an error: ", el("bdi", {}, run.title)),
      el("span.meta", {}, el("bdi", {}, run.workspace), " · ", timeElement(run.ended, "ago")),
      el("p", {}, run.error),
    ),
    button("button.small", "Dismiss", () => dismiss(run)),
  ),
  stay: () => seen.has(run.id) && !dismissed.has(run.id),
}));

const draw = () => list.show(unseen.filter((run) => !dismissed.has(run.id)));

function dismiss(run) {
  dismissed.add(run.id);
  markSeen();
  draw();
}

function markSeen() {
  const ids = unseen.map((run) => run.id);
  if (ids.length === 0) return;
  for (const id of ids) seen.add(id);
  send("seen", { ids }).catch(restartTimer);
}

function restartTimer() {
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(markSeen, SEEN_AFTER_MS);
}

document.addEventListener("visibilitychange", restartTimer);

export function showDeadRuns(runs) {
  const anyNew = runs.some((run) => !unseen.some((known) => known.id === run.id));
  unseen = runs;
  if (anyNew) restartTimer();
  draw();
}
