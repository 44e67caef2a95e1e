// What each type of card says.

import { diff } from "./diff.js";
import { badge, el, literal, notice } from "./dom.js";
import TERMS from "./terms.js";
import { agentName, joined, kindName, sentence, timeElement } from "./words.js";

const why = (...children) => el("p.why", {}, ...children);
const fact = (tone, ...children) => el("li", { "data-tone": tone }, ...children);
const facts = (...children) => el("ul.facts", {}, ...children);
const subject = (...children) => el("div.subject", {}, ...children);
const text = (...children) => el("pre.text.literal", {}, ...children);
const folderAndRule = ({ cwd, rule }) => [
  cwd && fact("plain", "In ", literal(cwd)),
  rule && rule !== "not-a-command" && fact("plain", "Rule ", literal(rule)),
];

const deadline = ({ rejects_at }) =>
  rejects_at && fact("warn", "It will be rejected at ", timeElement(rejects_at, "moment"), " unless you answer.");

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
  const agent = agentName(prompt.agent);
  const total = (change) => lines.reduce((sum, line) => sum + (line.change === change ? 1 : (line[change] ?? 0)), 0);
  return {
    tone: prompt.danger ? "bad" : "info",
    name: prompt.danger || kindName(prompt.kind),
    body: [
      why(sentence(prompt.reason)),
      subject(markedText(prompt), lines.length > 0 && diff(lines, "Proposed changes")),
      prompt.destructive && prompt.kind === "command" && coverage(prompt),
      prompt.warning && notice("bad", "warning", prompt.warning),
      facts(
        prompt.part && !prompt.text.includes(prompt.part) && fact("plain", "Held for ", literal(el("mark", {}, prompt.part))),
        folderAndRule(prompt),
        lines.length > 0 && fact("plain", `Lines: ${total("added").toLocaleString()} added, ${total("removed").toLocaleString()} removed.`),
        prompt.leaves_sandbox && fact("warn", "Runs outside the sandbox."),
        prompt.kind === "file-edit" && lines.length === 0 && fact("warn", `No diff came with this edit. Look at it in ${agent} first.`),
        prompt.answerable && !prompt.carries_reason && fact("plain", "A reason for rejecting will not reach the agent."),
        prompt.answerable && prompt.can?.accept === false && fact("plain", `After an accept, ${agent} may still ask in its terminal.`),
        prompt.reject_only && fact("info", `This can be granted only in ${agent}.`),
        !prompt.answerable && !prompt.reject_only && fact("info", `Answer this in ${agent}. It cannot be answered from here.`),
        deadline(prompt),
      ),
    ],
  };
}

const SPENDS_QUOTA = "is sent in your name and uses your quota.";

const BODIES = {
  hold,
  question: (prompt) => ({ tone: "info", name: "Question", body: facts(deadline(prompt)) }),
  plan: (plan) => ({
    tone: "info",
    name: "Plan",
    body: [
      why(el("bdi", {}, plan.text)),
      facts(fact("plain", `The whole plan is in ${agentName(plan.agent)}. Your reply ${SPENDS_QUOTA}`)),
    ],
  }),
  stalled: (run) => ({
    ...TERMS.runs.stalled,
    body: [
      why("No progress for ", timeElement(run.since, "span")),
      run.reason && el("p", {}, el("bdi", {}, sentence(run.reason))),
      run.text && subject(text(run.text), run.last_line && text(run.last_line)),
      facts(fact("plain", `Look at it in ${agentName(run.agent)}: it may be waiting for input. YesMan stops nothing by itself.`)),
    ],
  }),
  dead: (run) => ({
    ...TERMS.runs.dead,
    body: [
      why(el("bdi", {}, sentence(run.error || "It ended on an error."))),
      facts(
        run.resumes && fact("warn", "The quota resets at ", timeElement(run.resumes, "moment"), "."),
        fact("plain", run.can.send ? `Continue ${SPENDS_QUOTA}` : `To go on, write to it in ${agentName(run.agent)}.`),
      ),
    ],
  }),
  unguarded: (record) => ({
    ...TERMS.unguarded,
    body: [
      why(`${agentName(record.agent)} ran this without asking, and the guard would have held it`),
      subject(text(record.text)),
      record.reason && notice("bad", "warning", sentence(record.reason)),
      facts(folderAndRule(record), record.advice && fact("plain", record.advice)),
    ],
  }),
  unasked: (card) => ({
    ...TERMS.outcomes.ran,
    body: [
      why(`${agentName(card.agent)} runs commands without asking, so the guard cannot hold them`),
      notice("info", "shield", card.advice),
    ],
  }),
};

/** Returns a card's tone, its name and its content. */
export function describe(item) {
  const { tone, name, body } = BODIES[item.type](item);
  const heading = el("h3", {}, el("bdi", {}, item.workspace_name), el("bdi.title", {}, joined(agentName(item.agent), item.title)));
  return { tone, name, children: [el("header", {}, badge(tone, name), heading, timeElement(item.since, "ago")), body] };
}
