// The header, the tab's title and icon, and the problems.

import { byId, el, fill, notice, onChange, setText } from "./dom.js";
import { needs } from "./needs.js";
import { count, joined, sentence } from "./words.js";

const isPaused = (workspace) => workspace.state === "paused";

function headline(status) {
  switch (status.state) {
    case "error":
      return "Prompts are going unanswered";
    case "needs-you":
      return needsYou(status);
    case "paused":
      return status.workspaces.every(isPaused) ? "Paused" : "Partly paused";
    case "on":
      return "On";
    default:
      return "Waiting for Antigravity";
  }
}

function needsYou(status) {
  const all = needs(status).length;
  if (all === 0) return "Needs you";
  if (all === status.dead_runs.length) return `${count(all, "run")} ended on an error`;
  return `${count(all, all === status.pending.length ? "prompt" : "thing")} ${all === 1 ? "needs" : "need"} you`;
}

function subline({ state, servers, working, away, workspaces }) {
  if (servers === 0) return state === "no-antigravity" || state === "error" ? "" : "Waiting for Antigravity";
  const on = workspaces.filter((workspace) => !isPaused(workspace)).length;
  return joined(
    away && "Away",
    workspaces.length > 0 && `${on} of ${count(workspaces.length, "workspace")} on`,
    working && "an agent is working",
  );
}

const showHeader = onChange(({ state, title, detail = "", warning = "" }) => {
  document.body.dataset.state = state;
  document.title = `${title} – YesMan`;
  setText(byId("headline"), title);
  setText(byId("subline"), detail);
  setText(byId("offline"), warning);
  byId("offline").hidden = !warning;
  // With YesMan gone no icon can be fetched, and the last one would go on saying "on".
  byId("favicon").href = state === "offline" ? "data:," : `icons/${state}.png`;
});

const showProblems = onChange(({ problems, blocking }) => {
  const describe = (text, i) =>
    notice(i < blocking ? "bad" : "warn", "warning", el("strong", {}, i < blocking ? "Error: " : "Problem: "), sentence(text));
  fill(byId("problems"), problems.map(describe));
});

export function showStatus(status) {
  showHeader({ state: status.state, title: headline(status), detail: subline(status) });
  showProblems({ problems: status.problems, blocking: status.blocking });
  byId("simulated").hidden = !status.simulated;
}

// A restarted YesMan has a new address, so this page cannot tell whether one is running.
const LOSSES = {
  gone: {
    title: "Disconnected",
    warning: "This page is out of date: YesMan has quit or restarted. Open the page again from its menu, or with “yesman open”.",
  },
  silent: {
    title: "Not responding",
    warning: "This page is out of date: YesMan is not responding, and may be suspended. The page goes on as soon as it does.",
  },
};

export function showOffline(how) {
  showHeader({ state: "offline", ...LOSSES[how] });
  showProblems({ problems: [] });
}
