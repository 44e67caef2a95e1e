// The workspaces and their switches. A switch shows what YesMan reports, never what was asked.

import { badge, button, byId, el, fill, onChange, setText } from "./dom.js";
import { List } from "./list.js";
import { send } from "./server.js";
import { sentence, timeElement } from "./words.js";

async function flip(route, request) {
  try {
    await send(route, request);
    setText(byId("switch-failure"), "");
  } catch (error) {
    setText(byId("switch-failure"), sentence(error.message));
  }
}

function describe({ name, path, paused, startedPaused, accepted, pending, last, lastAt }) {
  return [
    el(
      "p.name",
      {},
      el("bdi", {}, name),
      paused && badge("warn", startedPaused ? "Paused by the settings" : "Paused"),
      pending > 0 && badge("info", `${pending} waiting`),
    ),
    el("p.meta.clip", { title: path }, path || "Conversations with no folder"),
    accepted > 0 && el("p.meta", {}, `${accepted.toLocaleString()} accepted`, lastAt && [" · ", timeElement(lastAt, "ago")]),
    last && el("code.meta.clip.literal", { title: last }, last),
  ];
}

const list = new List(byId("workspaces"), ({ id }) => {
  const about = el("div.about");
  const toggle = button("button.switch", "", () => flip("switch", { id, paused: toggle.getAttribute("aria-checked") === "true" }));
  toggle.setAttribute("role", "switch");
  return {
    element: el("li", {}, about, toggle),
    update: onChange((workspace) => {
      fill(about, describe(workspace));
      toggle.setAttribute("aria-checked", !workspace.paused);
      toggle.setAttribute("aria-label", `Auto-accept in ${workspace.name}`);
    }),
  };
});

// Two buttons, not one that changes: a click meant to pause must never resume.
byId("pause-all").addEventListener("click", () => flip("switch-all", { paused: true }));
byId("resume-all").addEventListener("click", () => flip("switch-all", { paused: false }));

export function showWorkspaces({ workspaces, allPaused }) {
  list.show(workspaces);
  byId("no-workspaces").hidden = workspaces.length > 0;
  byId("all-paused").hidden = !allPaused;
}
