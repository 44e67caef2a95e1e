// The list of runs: those that the history sums up, and those at work in the status.

import { byId, el } from "./dom.js";
import { List } from "./list.js";
import { countNeeds } from "./needs.js";
import { showNight, showNightUnknown } from "./night.js";
import { Pager } from "./pager.js";
import { runRow } from "./run.js";
import { dayOf, timeElement } from "./words.js";

const FIRST_RUNS = 12;

const section = byId("runs");
const periodRow = ({ time }) => ({ element: el("h3.label.period", {}, time ? timeElement(time, "day") : "Now") });
const list = new List(section.querySelector(".records"), (item) => (item.isPeriod ? periodRow(item) : runRow()));

let update; // null while YesMan is out of reach
let past;
let runs = [];
const firstRead = Promise.withResolvers();

const pager = new Pager(section, "runs", FIRST_RUNS, (reply) => {
  past = reply;
  if (update) draw();
  firstRead.resolve();
});

/** YesMan does not read a paused workspace's steps, so a run that seems to work there may well be waiting. */
function stateOf({ state, workspace }) {
  const isPaused = update.status.workspaces.some(({ path, state }) => path === workspace && state === "paused");
  return isPaused && state !== "dead" ? "paused" : state;
}

function merge() {
  const all = new Map(past?.runs.map((run) => [run.id, { ...run, workspace_name: past.folders[run.workspace].name }]));
  for (const live of update.status.runs) {
    const id = live.run_id || live.id;
    const recorded = all.get(id);
    const isOver = live.state === "dead";
    const started = recorded && Date.parse(recorded.started) < Date.parse(live.started) ? recorded.started : live.started;
    const ended = isOver ? (recorded?.ended ?? live.since) : undefined;
    all.set(id, { ...recorded, ...live, id, conversation: live.id, state: stateOf(live), started, ended, of_night: true });
  }
  // Those at work come first, in an order that their work does not change.
  const place = (run) => [run.ended ? 0 : 1, Date.parse(run.ended ?? run.started)];
  return [...all.values()].sort((a, b) => place(b)[0] - place(a)[0] || place(b)[1] - place(a)[1]);
}

/** Counts the lost files that are not back, of one run or of all. */
const missing = (losses, run) => losses.filter((loss) => !run || loss.run_id === run.id).reduce((sum, loss) => sum + loss.files, 0);

function draw() {
  const { status, history } = update;
  runs = merge();
  const period = (run) => (run.ended ? dayOf(run.ended) : "now");
  const heading = (run, i) => (i > 0 && period(run) === period(runs[i - 1]) ? [] : [{ id: period(run), isPeriod: true, time: run.ended }]);
  list.show(runs.flatMap((run, i) => [...heading(run, i), { ...run, history, missing: missing(status.losses, run) }]));
  section.querySelector(".empty").hidden = !past || runs.length > 0;
  const paused = status.state === "paused";
  const present = { needed: countNeeds(status), lost: missing(status.losses), paused, blocked: status.blocking > 0 };
  showNight(past ? runs.filter((run) => run.of_night) : [], present);
}

export function showRuns(latest) {
  update = latest;
  pager.follow(update.history);
  draw();
}

export function showRunsOffline() {
  update = null;
  showNightUnknown();
}

/** Opens a conversation's latest run, and resolves to its heading if it is listed. */
export async function findRun(conversation) {
  await firstRead.promise;
  const element = list.row(runs.find((run) => run.conversation === conversation)?.id)?.element;
  if (element) element.open = true;
  return element?.firstChild;
}
