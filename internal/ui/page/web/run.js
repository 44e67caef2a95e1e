// One run as a row of a List: a summary that opens to its story.

import { showChanges } from "./changes.js";
import { ask, told } from "./dialog.js";
import { badge, button, el, fill, icon, literal, onChange, sign, toned } from "./dom.js";
import { send } from "./server.js";
import TERMS from "./terms.js";
import { Timeline } from "./timeline.js";
import { previewUndo } from "./undo.js";
import { agentName, count, duration, joined, lower, sentence, timeElement } from "./words.js";

const STATES = {
  working: { ...TERMS.runs.working, icon: "play" },
  waiting: { ...TERMS.runs.waiting, icon: "pause" },
  plan: { ...TERMS.runs.plan, icon: "pause" },
  paused: { tone: "plain", icon: "pause", name: "Its workspace is paused" },
  stalled: { ...TERMS.runs.stalled, icon: "clock" },
  retrying: { ...TERMS.runs.retrying, icon: "clock" },
  dead: { ...TERMS.runs.dead, icon: "cross" },
  failing: { ...TERMS.endings.failing, icon: "alert" },
  stopped: { ...TERMS.endings.stopped, icon: "stop" },
  idle: { ...TERMS.endings.idle, icon: "dash" },
  unfinished: { ...TERMS.endings.unfinished, icon: "dash" },
  finished: { ...TERMS.endings.finished, icon: "check" },
};

// A message that is no longer than this is read whole in the run's title.
const SHORT_MESSAGE = 50;

// These states say by themselves that the run's changes were not counted.
const UNENDED = ["idle", "unfinished"];

/** Says why a run that has ended may have changed more files than were counted. */
const unseenOf = ({ ended, state, unseen }) => ended && !UNENDED.includes(state) && unseen;

/** Words in one line what a tired reader most wants to know of a run. */
function gist(run) {
  const { tone, name } = STATES[run.state];
  if (run.state === "finished") return run.said && el("span.gist.said.clip", {}, el("bdi", {}, run.said));
  if (run.state === "unfinished" && run.waits_for)
    return el("span.gist.clip", {}, el("b", {}, TERMS.waited.name), ": ", literal(run.waits_for));
  const command = run.state === "failing" ? run.last_command : !run.ended && run.text;
  const prose = run.error || run.reason || (run.state === "plan" && run.text);
  const detail = prose ? el("bdi", {}, sentence(prose)) : command && literal(command);
  const when = run.state === "retrying" && run.resumes && [" at ", timeElement(run.resumes, "moment")];
  return el("span.gist.clip", { "data-tone": tone }, el("b", {}, name, when), detail && [": ", detail]);
}

function figures(run) {
  const { accepted, held, unasked, failed, files_changed, missing, undone } = run;
  const plain = joined(
    length(run),
    accepted > 0 && `${accepted.toLocaleString()} accepted`,
    held > 0 && `${held} held`,
    failed > 0 && `${failed} failed`,
    files_changed > 0 && `${count(files_changed, "file")} changed`,
  );
  return [
    el("bdi", {}, joined(agentName(run.agent), conversationOf(run))),
    plain && el("span", {}, plain),
    unasked > 0 && toned("warn", `${unasked.toLocaleString()} ${lower(TERMS.outcomes.ran)}`),
    unseenOf(run) && toned("warn", "not all files were looked at"),
    missing > 0 && badge("bad", `${count(missing, "file")} lost`),
    undone && badge("info", "Undo used"),
  ];
}

function length({ started, ended, seconds, waited_seconds }) {
  const total = ended && (seconds || (Date.parse(ended) - Date.parse(started)) / 1000);
  return total >= 1 && duration(total) + (waited_seconds >= 60 ? ` (${duration(waited_seconds)} waiting)` : "");
}

const when = ({ started, ended }) => (ended ? timeElement(ended, "clock") : ["since ", timeElement(started, "moment")]);

/** A conversation's own title is the same for all its runs, so what was asked comes first. */
const titleOf = ({ asked, title }) => asked || title || "Untitled conversation";

/** Names the conversation where the message does not, as with "go on". A terminal agent's title is the start of its first message. */
const conversationOf = ({ asked, title }) => asked && title && !asked.startsWith(title.replace(/…$/, "")) && title;

function summary(run) {
  const isMarred = run.state === "finished" && run.missing > 0;
  const { tone, icon: shape, name } = isMarred ? { tone: "warn", icon: "alert", name: "Finished, but files are lost" } : STATES[run.state];
  return [
    sign(tone, shape, name),
    el("span.name", { title: run.title }, el("bdi.clip", {}, titleOf(run)), el("bdi.meta.clip", {}, run.workspace_name)),
    el("span.meta.when", {}, when(run)),
    icon("chevron"),
    gist(run),
    el("span.meta.figures", {}, figures(run)),
  ];
}

const passage = (label, text) => text && el("div", {}, el("dt.label", {}, label), el("dd", { dir: "auto" }, text));

async function stop(run) {
  const body = el(
    "p",
    {},
    "The agent, its subagents and its commands in “",
    el("bdi", {}, run.title || titleOf(run)),
    "” are stopped. What they changed stays.",
  );
  if (await ask("Stop this run?", body, "Stop the run")) told(send("stop", { id: run.conversation }));
}

export function runRow() {
  const [heading, words, actions] = [el("summary"), el("dl.words"), el("div.buttons")];
  const timeline = new Timeline((latest) => {
    checkpoint = latest;
    drawStory();
  });
  const element = el("details.run", {}, heading, el("div.story", {}, words, actions, timeline.elements));
  let run;
  let checkpoint = ""; // stands for the whole run, once its timeline has shown a change

  const drawSummary = onChange((run) => fill(heading, summary(run)));
  const drawWords = onChange(({ asked, said, error, unseen }) =>
    fill(
      words,
      passage("You asked", asked?.length > SHORT_MESSAGE && asked),
      passage("The agent’s last words", said),
      passage("The error", error),
      passage("Not looked at", unseen && sentence(unseen)),
    ),
  );
  const drawActions = onChange(({ checkpoint, canStop }) =>
    fill(
      actions,
      checkpoint && [
        button("button.small.run-undo", [icon("undo"), "Back to before this run"], () => previewUndo({ checkpoint, run: true })),
        button("button.small.run-changes", "See all its changes", () => showChanges({ checkpoint, run: true, onlyRun: true })),
      ],
      canStop && button("button.small.stop", "Stop…", () => stop(run)),
    ),
  );
  const drawStory = () => {
    if (!element.open) return;
    drawWords({ asked: run.asked, said: run.said, error: run.error, unseen: unseenOf(run) });
    drawActions({ checkpoint, canStop: !run.ended && run.can.stop });
    timeline.follow(run);
  };
  element.addEventListener("toggle", drawStory);

  return {
    element,
    update(latest) {
      run = latest;
      element.dataset.runState = run.state;
      drawSummary({ ...run, history: undefined });
      drawStory();
    },
  };
}
