// The workspaces, their switches, and Pause all.

import { showChanges } from "./changes.js";
import { told } from "./dialog.js";
import { badge, button, byId, disable, el, fill, icon, onChange, separated, toned } from "./dom.js";
import { List } from "./list.js";
import { send } from "./server.js";
import { switchButton } from "./switch.js";
import TERMS from "./terms.js";
import { agentName, count, joined, lower, timeElement } from "./words.js";

const PAUSES = new Map([
  [30, "30 min"],
  [120, "2 h"],
]);

function pauseButtons(route, request, what, prefix) {
  return [...PAUSES].map(([minutes, name]) => {
    const element = button("button.small", prefix + name, () => told(send(route, { ...request, paused: true, minutes })));
    element.title = element.ariaLabel = `Pause ${what} for ${name}`;
    return element;
  });
}

function stateLine({ state, started_paused, paused_until, accepted, unasked, undo }) {
  if (state === "paused") {
    return toned(
      "warn",
      TERMS.states.paused.name,
      paused_until ? [" until ", timeElement(paused_until, "moment")] : started_paused && " by the settings",
    );
  }
  const activity =
    unasked > 0 ? toned("warn", `${unasked.toLocaleString()} ${lower(TERMS.outcomes.ran)}`) : `${accepted.toLocaleString()} accepted`;
  return separated(" · ", activity, TERMS.undo[undo] && toned(TERMS.undo[undo].tone, TERMS.undo[undo].name));
}

function describe({ shown, agents, accepted, last_accepted, last_accepted_at, unasked, unasked_advice, undo, undo_reason }) {
  return [
    el("p.meta", {}, joined(shown || "Conversations with no folder", (agents ?? []).map(agentName).join(", "))),
    last_accepted &&
      el(
        "p.meta",
        {},
        `${accepted.toLocaleString()} accepted, the last `,
        last_accepted_at && timeElement(last_accepted_at, "ago"),
        el("code.clip.literal", { title: last_accepted }, last_accepted),
      ),
    TERMS.undo[undo] && undo !== "ready" && el("p.meta", {}, separated(": ", TERMS.undo[undo].name, undo_reason)),
    unasked > 0 &&
      el("p.meta", {}, `${count(unasked, "command")} ${lower(TERMS.outcomes.ran)} here, past the guard. ${unasked_advice ?? ""}`),
  ];
}

function row({ path: id, name, shown }) {
  const summary = el("summary");
  const about = el("div.about");
  const toggle = switchButton((on) => send("switch", { id, paused: !on }));
  const latest = shown && button("button.small.latest", [icon("undo"), "Latest change"], () => showChanges({ workspace: id }));
  const pauses = pauseButtons("switch", { id }, name, "Pause ");
  const options = el("div.options.buttons", {}, pauses, latest);
  return {
    element: el("li.workspace", {}, toggle.element, el("details", {}, summary, options, about)),
    update: onChange((workspace) => {
      const heading = el(
        "span.name",
        {},
        el("bdi.clip", {}, workspace.name),
        workspace.pending > 0 && badge("info", `${workspace.pending} waiting`),
      );
      fill(summary, icon("chevron"), heading, el("span.meta.clip", {}, stateLine(workspace)));
      fill(about, describe(workspace));
      // A pause for a time would put an end to one that was meant to last.
      for (const pause of pauses) disable(pause, workspace.state === "paused" && !workspace.paused_until);
      toggle.show(workspace.state !== "paused", `Auto-accept in ${workspace.name}`);
    }),
  };
}

const list = new List(byId("workspace-list"), row);

// Two buttons, not one that changes: a click meant to pause must never resume.
const pauseAll = button("button.small", "Pause all", () => told(send("switch-all", { paused: true })));
const resume = button("button.small", "Resume", () => told(send("switch-all", { paused: false })));
pauseAll.id = "pause-all";
resume.id = "resume-all";
resume.title = "Takes back Pause all. What was paused before stays paused.";
fill(
  byId("all"),
  el("div.buttons", {}, pauseAll, resume),
  el("div.buttons", {}, el("span.meta", {}, "Pause all for"), pauseButtons("switch-all", {}, "all", "")),
);

const showAllPaused = onChange(({ paused, until }) => {
  byId("all-paused").hidden = !paused;
  fill(
    byId("all-paused"),
    "Workspaces that appear start paused too",
    until && [", until ", timeElement(until, "moment")],
    ". Resume takes back only Pause all.",
  );
  disable(resume, !paused);
});

export function showWorkspaces({ status, folders }) {
  list.show(status.workspaces.map((workspace) => ({ ...workspace, id: workspace.path, shown: folders[workspace.path].path })));
  byId("no-workspaces").hidden = status.workspaces.length > 0;
  showAllPaused({ paused: status.all_paused, until: status.all_paused_until });
}
