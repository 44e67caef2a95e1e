// The header, the tab's title and icon, and the problems.

import { byId, el, fill, notice, onChange, setText } from "./dom.js";
import TERMS from "./terms.js";
import { count, joined, sentence } from "./words.js";

const isPaused = (workspace) => workspace.state === "paused";

function headline({ state, workspaces }, needsLine) {
  if (state === "paused" && !workspaces.every(isPaused)) return "Partly paused";
  return (state === "needs-you" && needsLine) || TERMS.states[state].name;
}

function subline({ state, servers, serving, working, away, workspaces }) {
  if (servers === 0 && !serving) return state === "no-antigravity" || state === "error" ? "" : TERMS.states["no-antigravity"].name;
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
  // A narrow header has room for the first clause only.
  const [first, ...rest] = title.split(/(?=, and )/);
  fill(byId("headline"), first, el("span.wide", {}, rest));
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

export function showStatus(status, needsLine) {
  showHeader({ state: status.state, title: headline(status, needsLine), detail: subline(status) });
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
