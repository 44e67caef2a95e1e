// The menu and notifications open the page at one thing, which the address's fragment names.
// It only selects what to show: it answers nothing and undoes nothing.

import { askAboutAway } from "./away.js";
import { showChanges } from "./changes.js";
import { toast } from "./dialog.js";
import { showFailed, showSearch } from "./history.js";
import { findRun } from "./runs.js";
import { isView, showView } from "./views.js";
import { findCard } from "./waiting.js";

/** Gives a path the id that YesMan gives it, so that no path is ever sent. */
async function idOf(path) {
  const sum = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(path));
  return [...new Uint8Array(sum, 0, 12)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

function reveal(element, missing) {
  if (!element) return toast(missing);
  element.focus({ preventScroll: true, focusVisible: true });
  element.scrollIntoView({ block: "center" });
}

const TARGETS = new Map([
  ["undo", async (path) => showChanges({ workspace: await idOf(path) })],
  ["away", askAboutAway],
  ["search", showSearch],
  ["failed", showFailed],
  ["checkpoint", (checkpoint) => showChanges({ checkpoint })],
  [
    "prompt",
    (id) =>
      reveal(
        findCard((item) => item.id === id),
        "That prompt no longer waits.",
      ),
  ],
  ["run", async (id) => reveal(findCard((item) => item.conversation === id) ?? (await findRun(id)), "That run is not among the latest.")],
]);

export function followFragment() {
  const [name, value] = [...new URLSearchParams(location.hash.slice(1))][0] ?? [];
  showView(isView(name) ? name : "overview");
  TARGETS.get(name)?.(value);
}
