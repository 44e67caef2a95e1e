// Opening a dialog so that Back closes it, and closing it leaves the focus where it was.

import { giveFocus } from "./dom.js";

const openers = new Map(); // by dialog, in the order in which they lie on one another
let isLeavingEntry = false;

// While a dialog is open, the browser's history has one more entry, for Back to take away.
const hasEntry = () => history.state?.dialog === true;

function addEntry() {
  if (!hasEntry()) history.pushState({ dialog: true }, "");
}

/** Lists an element and all that lie around it, since an update may remove the inner ones. */
const withAncestors = (element) => (element && element !== document.body ? [element, ...withAncestors(element.parentElement)] : []);

function returnFocus(candidates) {
  const heading = [...document.querySelectorAll("main h2, aside h2")].find((element) => element.checkVisibility());
  const target = candidates.find((element) => element.checkVisibility()) ?? heading;
  if (target) giveFocus(target);
}

function onClosed({ target: dialog }) {
  if (dialog.open || !openers.has(dialog)) return; // It was opened again before the event came.
  const candidates = openers.get(dialog);
  openers.delete(dialog);
  if (document.activeElement === document.body || dialog.contains(document.activeElement)) returnFocus(candidates);
  if (openers.size > 0 || !hasEntry()) return;
  isLeavingEntry = true;
  history.back();
}

export function openModal(dialog) {
  if (dialog.open) return;
  openers.set(dialog, withAncestors(document.activeElement));
  dialog.addEventListener("close", onClosed);
  dialog.showModal();
  addEntry();
}

addEventListener("popstate", () => {
  const open = () => [...openers.keys()].filter((dialog) => dialog.open);
  if (!isLeavingEntry) open().at(-1)?.close();
  isLeavingEntry = false;
  if (open().length > 0) addEntry();
});
