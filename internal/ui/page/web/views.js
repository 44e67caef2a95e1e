// Which view is shown. The address's fragment names it, so that it outlives a reload.

const VIEWS = ["overview", "workspaces", "history", "settings"];
// The same width as in layout.css: above it, the workspaces stand beside every view.
const isWide = matchMedia("(min-width: 961px)");

const listeners = [];

export const shownView = () => document.body.dataset.shown;

export const onViewShown = (listener) => listeners.push(listener);

export const isView = (name) => VIEWS.includes(name);

export function showView(name) {
  if (name === "workspaces" && isWide.matches) name = "overview";
  history.replaceState(history.state, "", `#${name}`);
  if (name === shownView()) return;
  document.body.dataset.shown = name;
  for (const view of document.querySelectorAll("main [data-view]")) view.hidden = view.dataset.view !== name;
  for (const link of document.querySelectorAll("nav a")) link.setAttribute("aria-current", link.hash === `#${name}`);
  scrollTo(0, 0);
  for (const listener of listeners) listener();
}

isWide.addEventListener("change", () => shownView() && showView(shownView()));
