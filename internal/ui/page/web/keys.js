// Shortcuts. They only move the focus: an answer always takes Enter or Space as well.

import { showSearch } from "./history.js";
import { showView } from "./views.js";

const focusedCard = () => document.activeElement.closest(".card");

const STOPS = ".card, .run";

// The stop that last had the focus, and the others by their distance from it. They outlast a card that has gone.
let last;

function remember(stop) {
  const stops = [...document.querySelectorAll(STOPS)];
  const at = stops.indexOf(stop);
  last = { stop, before: stops.slice(0, at).reverse(), after: stops.slice(at + 1) };
}

function nextStop(step) {
  const firstOpen = (stops) => stops.find((stop) => stop.isConnected && !stop.matches(".settled"));
  if (!last) return document.querySelector(STOPS);
  if (last.stop.isConnected) remember(last.stop);
  const [ahead, behind] = step > 0 ? [last.after, last.before] : [last.before, last.after];
  return firstOpen([...ahead, last.stop, ...behind]) ?? document.querySelector(STOPS);
}

function move(step) {
  showView("overview");
  const stop = nextStop(step);
  const target = stop?.querySelector(":scope > summary") ?? stop;
  target?.focus({ preventScroll: true });
  target?.scrollIntoView({ block: "nearest" });
}

const SHORTCUTS = new Map([
  ["j", () => move(1)],
  ["k", () => move(-1)],
  ["a", () => focusedCard()?.querySelector(".accept")?.focus()],
  ["r", () => focusedCard()?.querySelector(".reason")?.focus()],
  ["/", showSearch],
]);

export function listenForKeys() {
  document.addEventListener("focusin", ({ target }) => target.closest(STOPS) && remember(target.closest(STOPS)));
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
