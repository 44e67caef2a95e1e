// The header, the tab's title and icon, and the problems.

import { byId, el, fill, onChange, setText } from "./dom.js";
import { count, joined, sentence } from "./words.js";

function headline({ state, pending, deadRuns, workspaces }) {
  switch (state) {
    case "error":
      return "Prompts are going unanswered";
    case "needs-you":
      if (pending.length === 0) return `${count(deadRuns.length, "run")} ended on an error`;
      return `${count(pending.length, "prompt")} ${pending.length === 1 ? "needs" : "need"} you`;
    case "paused":
      return workspaces.every((workspace) => workspace.paused) ? "Paused" : "Partly paused";
    case "on":
      return "On";
    default:
      return "Waiting for Antigravity";
  }
}

function subline({ state, connected, working, workspaces }) {
  const on = workspaces.filter((workspace) => !workspace.paused).length;
  if (!connected) return state === "no-antigravity" || state === "error" ? "" : "Waiting for Antigravity";
  return joined(workspaces.length > 0 && `${on} of ${count(workspaces.length, "workspace")} on`, working && "an agent is working");
}

const showHeader = onChange(({ state, title, detail }) => {
  document.body.dataset.state = state;
  document.title = `${title} – YesMan`;
  setText(byId("headline"), title);
  setText(byId("subline"), detail);
  byId("offline").hidden = state !== "offline";
  // With YesMan gone no icon can be fetched, and the last one would go on saying "on".
  byId("favicon").href = state === "offline" ? "data:," : `icons/${state}.png`;
});

const showProblems = onChange((problems) => {
  const notice = ({ text, blocking }) =>
    el("p.notice", { "data-tone": blocking ? "bad" : "warn" }, el("strong", {}, blocking ? "Error" : "Problem"), " ", sentence(text));
  fill(byId("problems"), problems.map(notice));
});

export function showStatus(state) {
  showHeader({ state: state.state, title: headline(state), detail: subline(state) });
  showProblems(state.problems);
  byId("simulated").hidden = !state.simulated;
}

export function showOffline() {
  showHeader({ state: "offline", title: "YesMan is not running", detail: "" });
  showProblems([]);
}
