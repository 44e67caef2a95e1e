// The small dialog in which the page asks or tells, and the toast for a failure that has no place of its own.

import { button, byId, el, fill, setText } from "./dom.js";
import { openModal } from "./modal.js";
import { sentence } from "./words.js";

const TOAST_MS = 8000;

const dialog = byId("question");

export const closeDialog = () => dialog.close();

export const isDialogShowing = (element) => dialog.open && dialog.contains(element);

/** Shows the dialog, or replaces what it shows. The focus goes to the first button, which must be the harmless one. */
export function showDialog(title, body, ...buttons) {
  fill(dialog, el("h2", { id: "question-title" }, title), el("div.body", {}, body), el("footer", {}, buttons));
  openModal(dialog);
  dialog.querySelector("footer button")?.focus();
}

/** Asks before something dangerous, and resolves to whether the person agreed. */
export function ask(title, body, agreement) {
  dialog.returnValue = "";
  showDialog(
    title,
    body,
    button("button", "Cancel", closeDialog),
    button("button.primary.danger.confirm", agreement, () => dialog.close("yes")),
  );
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

let toastTimer;

export function toast(message) {
  const element = byId("toast");
  // Shown afresh, so that it lies above a dialog that has opened since.
  element.togglePopover(false);
  element.togglePopover(true);
  setText(element, sentence(message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.togglePopover(false), TOAST_MS);
}

/** Waits for a request, and tells of its failure. */
export const told = (request) => request.catch((error) => toast(error.message));
