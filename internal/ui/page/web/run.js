// One run as a row of a List: a summary that opens to its story.

import { showChanges } from "./changes.js";
import { ask, told } from "./dialog.js";
import { badge, button, el, fill, icon, literal, onChange, sign, toned } from "./dom.js";
import { send } from "./server.js";
import { lossWords } from "./tally.js";
import { Timeline } from "./timeline.js";
import { count, duration, joined, sentence, timeElement } from "./words.js";

const STATES = {
  working: { tone: "info", icon: "play", name: "Working" },
  waiting: { tone: "info", icon: "pause", name: "Waits for you" },
  plan: { tone: "info", icon: "pause", name: "A plan waits for you" },
  paused: { tone: "plain", icon: "pause", name: "Its workspace is paused" },
  stalled: { tone: "warn", icon: "clock", name: "Stalled" },
  retrying: { tone: "warn", icon: "clock", name: "Away will continue it" },
  dead: { tone: "bad", icon: "cross", name: "Died" },
  failing: { tone: "warn", icon: "alert", name: "The last command failed" },
  stopped: { tone: "plain", icon: "stop", name: "You stopped it" },
  idle: { tone: "plain", icon: "dash", name: "No command ran" },
  unfinished: { tone: "plain", icon: "dash", name: "YesMan did not see its end" },
  finished: { tone: "good", icon: "check", name: "Finished" },
};

/** Words in one line what a tired reader most wants to know of a run. */
function gist(run) {
  const { tone, name } = STATES[run.state];
  if (run.state === "finished") return run.said && el("span.gist.said.clip", {}, el("bdi", {}, run.said));
  const command = run.state === "failing" ? run.last_command : !run.ended && run.text;
  const prose = run.error || (run.state === "plan" && run.text);
  const detail = prose ? el("bdi", {}, sentence(prose)) : command && literal(command);
  const when = run.state === "retrying" && run.resumes && [" at ", timeElement(run.resumes, "moment")];
  return el("span.gist.clip", { "data-tone": tone }, el("b", {}, name, when), detail && [": ", detail]);
}

function figures(run) {
  const { accepted, held, unasked, failed, files_changed, deleted, loss, undone } = run;
  const plain = joined(
    length(run),
    accepted > 0 && `${accepted.toLocaleString()} accepted`,
    held > 0 && `${held} held`,
    failed > 0 && `${failed} failed`,
    files_changed > 0 && `${count(files_changed, "file")} changed`,
    deleted > 0 && !loss && `${deleted.toLocaleString()} deleted`,
  );
  return [
    plain && el("span", {}, plain),
    unasked > 0 && toned("warn", `${unasked.toLocaleString()} ran unasked`),
    loss && badge(undone ? "plain" : "bad", `One command ${lossWords(loss)}`),
    undone && badge("info", "Undo used"),
  ];
}

function length({ started, ended, seconds, waited_seconds }) {
  const total = ended && (seconds || (Date.parse(ended) - Date.parse(started)) / 1000);
  return total >= 1 && duration(total) + (waited_seconds >= 60 ? ` (${duration(waited_seconds)} waiting)` : "");
}

const when = ({ started, ended }) => (ended ? timeElement(ended, "clock") : ["since ", timeElement(started, "moment")]);

function summary(run) {
  const { tone, icon: shape, name } = STATES[run.state];
  return [
    sign(tone, shape, name),
    el(
      "span.name",
      { title: run.title },
      el("bdi.clip", {}, run.title || "Untitled conversation"),
      el("bdi.meta.clip", {}, run.workspace_name),
    ),
    el("span.meta.when", {}, when(run)),
    icon("chevron"),
    gist(run),
    el("span.meta.figures", {}, figures(run)),
  ];
}

const passage = (label, text) => text && el("div", {}, el("dt.label", {}, label), el("dd", { dir: "auto" }, text));

async function stop({ conversation, title }) {
  const body = el(
    "p",
    {},
    "The agent, its subagents and its commands in “",
    el("bdi", {}, title),
    "” are stopped. What they changed stays.",
  );
  if (await ask("Stop this run?", body, "Stop the run")) told(send("stop", { id: conversation }));
}

export function runRow() {
  const [heading, words, actions] = [el("summary"), el("dl.words"), el("div.buttons")];
  const timeline = new Timeline();
  const element = el("details.run", {}, heading, el("div.story", {}, words, actions, timeline.elements));
  let run;

  const drawSummary = onChange((run) => fill(heading, summary(run)));
  const drawWords = onChange(({ asked, said, error }) =>
    fill(words, passage("You asked", asked), passage("The agent’s last words", said), passage("The error", error)),
  );
  const drawActions = onChange(({ checkpoint, isLive }) =>
    fill(
      actions,
      checkpoint &&
        button("button.small.run-changes", [icon("undo"), "Review or undo this run’s changes"], () =>
          showChanges({ checkpoint, run: true, title: run.title }),
        ),
      isLive && button("button.small.stop", "Stop…", () => stop(run)),
    ),
  );
  const drawStory = () => {
    if (!element.open) return;
    drawWords({ asked: run.asked, said: run.said, error: run.error });
    drawActions({ checkpoint: run.checkpoint, isLive: !run.ended });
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
