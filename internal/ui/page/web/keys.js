// Shortcuts. They only move the focus: an answer always takes Enter or Space as well.

import { byId, hasFocus } from "./dom.js";
import { showView } from "./views.js";

const focusedCard = () => document.activeElement.closest(".card");

function move(step) {
  showView("overview");
  const stops = [...document.querySelectorAll(".card, .run")];
  const at = stops.findIndex(hasFocus);
  const stop = stops[at < 0 ? 0 : at + step];
  const target = stop?.querySelector(":scope > summary") ?? stop;
  target?.focus({ preventScroll: true });
  target?.scrollIntoView({ block: "nearest" });
}

function search() {
  showView("history");
  byId("filters").elements.text.focus();
}

const SHORTCUTS = new Map([
  ["j", () => move(1)],
  ["k", () => move(-1)],
  ["a", () => focusedCard()?.querySelector(".accept")?.focus()],
  ["r", () => focusedCard()?.querySelector(".reason")?.focus()],
  ["/", search],
]);

export function listenForKeys() {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
    if (event.key === "Escape") {
      (focusedCard() ?? document.activeElement.closest("section")?.querySelector("h2"))?.focus();
    } else if (SHORTCUTS.has(event.key) && !event.target.matches("input[type=text], input[type=search], select")) {
      event.preventDefault();
      SHORTCUTS.get(event.key)();
    }
  });
}
