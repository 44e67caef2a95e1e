// The night in one sentence, and its figures.

import { byId, el, fill, onChange, separated, setText, toned } from "./dom.js";
import TERMS from "./terms.js";
import { count, joined, lower, sentence, timeElement } from "./words.js";

function clauses({ finished, failing, dead, stopped, idle, unfinished, going, waiting, inPause }) {
  const parts = [
    [finished, failing + dead === 0 ? "good" : "plain", "finished"],
    [failing, "warn", "ended on a failed command"],
    [dead, "bad", lower(TERMS.runs.dead)],
    [stopped, "plain", stopped === 1 ? "was stopped" : "were stopped"],
    [idle, "plain", "ran no command"],
    [unfinished, "plain", unfinished === 1 ? "has no known end" : "have no known end"],
    [going, "plain", going === 1 ? "is still going" : "are still going"],
    [waiting, "plain", waiting === 1 ? "is waiting" : "are waiting"],
    [inPause, "plain", inPause === 1 ? "is in a paused workspace" : "are in paused workspaces"],
  ]
    .filter(([n]) => n > 0)
    .map(([n, tone, verb], i) => {
      const text = `${i === 0 ? count(n, "run") : n} ${verb}`;
      return tone === "plain" ? el("span", {}, text) : toned(tone, text);
    });
  return separated(" and ", parts.length > 1 && separated(", ", ...parts.slice(0, -1)), parts.at(-1));
}

function ending({ needed, lost, paused, blocked }) {
  if (needed > 0) return ["info", `${count(needed, "thing")} ${needed === 1 ? "needs" : "need"} you`];
  if (blocked) return ["bad", "an error keeps YesMan from answering"];
  if (lost > 0) return ["warn", `${count(lost, "file")} ${lost === 1 ? "was" : "were"} lost`];
  // A paused workspace's prompts are not listed, so the page cannot say that none waits.
  return ["plain", paused ? "nothing needs you outside paused workspaces" : "nothing needs you"];
}

const draw = onChange((night) => {
  if (!night) return setText(byId("night-sentence"), "This page no longer knows what needs you.");
  const runs = night.since && ["Since ", timeElement(night.since, "moment"), ", ", clauses(night), "; "];
  const [tone, words] = ending(night);
  const text = runs ? words : sentence(words);
  fill(byId("night-sentence"), runs, tone === "plain" ? text : toned(tone, text), ".");
  const { plain, failed } = night.figures;
  fill(byId("night-figures"), separated(" · ", plain, failed && el("a", { href: "#failed", title: "Find them in the history" }, failed)));
});

/** Words the runs of the latest night. present has needed, lost, paused and blocked. */
export function showNight(runs, present) {
  const having = (...states) => runs.filter((run) => states.includes(run.state)).length;
  const total = (key, words) => {
    const sum = runs.reduce((sum, run) => sum + (run[key] ?? 0), 0);
    return sum > 0 && `${sum.toLocaleString()} ${words}`;
  };
  draw({
    since: runs.length > 0 && new Date(Math.min(...runs.map((run) => Date.parse(run.started)))).toISOString(),
    finished: having("finished"),
    failing: having("failing"),
    dead: having("dead"),
    stopped: having("stopped"),
    idle: having("idle"),
    unfinished: having("unfinished"),
    going: having("working", "retrying"),
    waiting: having("waiting", "plan", "stalled"),
    inPause: having("paused"),
    ...present,
    figures: {
      plain: joined(total("accepted", "accepted"), total("held", "held"), total("unasked", lower(TERMS.outcomes.ran))),
      failed: total("failed", "failed"),
    },
  });
}

export const showNightUnknown = () => draw(null);
