// What each type of card says.

import { diff } from "./diff.js";
import { badge, el, literal, notice } from "./dom.js";
import { kindName, sentence, timeElement } from "./words.js";

const why = (...children) => el("p.why", {}, ...children);
const fact = (tone, ...children) => el("li", { "data-tone": tone }, ...children);
const facts = (...children) => el("ul.facts", {}, ...children);
const subject = (...children) => el("div.subject", {}, ...children);
const text = (...children) => el("pre.text.literal", {}, ...children);
const place = ({ cwd, rule }) => [
  cwd && fact("plain", "In ", literal(cwd)),
  rule && rule !== "not-a-command" && fact("plain", "Rule ", literal(rule)),
];

function markedText({ text: whole, part }) {
  if (whole === "") return text(el("em", {}, "(empty)"));
  const pieces = part ? whole.split(part) : [whole];
  return text(pieces.flatMap((piece, i) => (i === 0 ? [piece] : [el("mark", {}, part), piece])));
}

/** Says whether Undo could bring back what a destructive command would take. */
function coverage({ inside, checkpoint, uncovered, undo }) {
  const uncoveredNote = (...cause) => notice("bad", "warning", el("strong", {}, "Undo cannot bring this back. "), ...cause);
  if (!inside) return uncoveredNote("A checkpoint holds only the files in the workspace.");
  if (!checkpoint && undo === "saving")
    return notice("warn", "warning", el("strong", {}, "Not covered yet. "), "The workspace is still being saved.");
  if (!checkpoint)
    return uncoveredNote(undo === "off" ? "Undo is off in this workspace." : sentence(uncovered ?? "No checkpoint was made."));
  if (uncovered) return notice("warn", "warning", el("strong", {}, "A checkpoint covers only part of this. "), "Not covered: ", uncovered);
  return notice(
    "good",
    "shield",
    el("strong", {}, "A checkpoint covers the workspace. "),
    "Undo can bring back its files, but nothing outside it.",
  );
}

function hold(prompt) {
  const lines = prompt.diff ?? [];
  const total = (change) => lines.reduce((sum, line) => sum + (line.change === change ? 1 : (line[change] ?? 0)), 0);
  return {
    tone: prompt.destructive ? "bad" : "info",
    name: prompt.destructive ? "Destructive" : kindName(prompt.kind),
    body: [
      why(sentence(prompt.reason)),
      subject(markedText(prompt), lines.length > 0 && diff(lines, "Proposed changes")),
      prompt.destructive && coverage(prompt),
      facts(
        prompt.part && !prompt.text.includes(prompt.part) && fact("plain", "Held for ", literal(el("mark", {}, prompt.part))),
        place(prompt),
        lines.length > 0 && fact("plain", `Lines: ${total("added")} added, ${total("removed")} removed.`),
        prompt.leaves_sandbox && fact("warn", "Runs outside the sandbox."),
        prompt.kind === "file-edit" && lines.length === 0 && fact("warn", "No diff came with this edit. Look at it in the IDE first."),
        prompt.answerable && !prompt.carries_reason && fact("plain", "A reason for rejecting will not reach the agent."),
        !prompt.answerable && fact("info", "Answer this in the IDE. It cannot be answered from here."),
      ),
    ],
  };
}

const SPENDS_QUOTA = "is sent in your name and uses your quota.";

const BODIES = {
  hold,
  question: () => ({ tone: "info", name: "Question" }),
  plan: (plan) => ({
    tone: "info",
    name: "Plan",
    body: [why(el("bdi", {}, plan.text)), facts(fact("plain", `The whole plan is in Antigravity. Your reply ${SPENDS_QUOTA}`))],
  }),
  stalled: (run) => ({
    tone: "warn",
    name: "Stalled",
    body: [
      why("No progress for ", timeElement(run.since, "span")),
      run.text && subject(text(run.text), run.last_line && text(run.last_line)),
      facts(fact("plain", "It may be waiting for input in Antigravity’s terminal. YesMan stops nothing by itself.")),
    ],
  }),
  dead: (run) => ({
    tone: "bad",
    name: "Run died",
    body: [
      why(el("bdi", {}, sentence(run.error || "It ended on an error."))),
      facts(
        run.resumes && fact("warn", "The quota resets at ", timeElement(run.resumes, "moment"), "."),
        fact("plain", `Continue ${SPENDS_QUOTA}`),
      ),
    ],
  }),
  unguarded: (record) => ({
    tone: "bad",
    name: "Ran unasked",
    body: [
      why("Antigravity ran this without asking, and the guard would have held it"),
      subject(text(record.text)),
      record.reason && notice("bad", "warning", sentence(record.reason)),
      facts(place(record), fact("plain", record.advice)),
    ],
  }),
};

/** Returns a card's tone, its name and its content. */
export function describe(item) {
  const { tone, name, body } = BODIES[item.type](item);
  const heading = el("h3", {}, el("bdi", {}, item.workspace_name), el("bdi.title", {}, item.title));
  return { tone, name, children: [el("header", {}, badge(tone, name), heading, timeElement(item.since, "ago")), body] };
}
