// Shortcuts. They only move the focus: an answer always takes Enter or Space as well.

import { byId, hasFocus } from "./dom.js";

const focusedCard = () => document.activeElement.closest(".card");

function move(step) {
  const cards = [...byId("prompts").children];
  const at = cards.findIndex(hasFocus);
  const card = cards[at < 0 ? 0 : at + step];
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

const SHORTCUTS = new Map([
  ["j", () => move(1)],
  ["k", () => move(-1)],
  ["a", () => focusedCard()?.querySelector(".accept").focus()],
  ["r", () => focusedCard()?.querySelector(".reason").focus()],
  ["/", () => byId("filters").elements.text.focus()],
]);

export function listenForKeys() {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.key === "Escape") {
      (focusedCard() ?? document.activeElement.closest("section")?.querySelector("h2"))?.focus();
    } else if (SHORTCUTS.has(event.key) && !event.target.matches("input, select")) {
      event.preventDefault();
      SHORTCUTS.get(event.key)();
    }
  });
}
