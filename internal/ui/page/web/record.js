// What the history and a run's timeline both say of a record.

import { badge, el, literal } from "./dom.js";
import TERMS from "./terms.js";
import { OUTCOMES, joined, kindName, sentence } from "./words.js";

const PROSE = ["run", "problem", "quota", "question", "plan", "message"];

/** Names a record. Its own id is shared by all the records of a prompt. */
export const recordId = ({ time, conversation, outcome, id, text }) => [time, conversation, outcome, id ?? text].join();

/** Names what became of a record. The end of a turn is not always that of its run. */
export function outcomeOf({ outcome, error, run }) {
  if (outcome === "finished" && error) return OUTCOMES.get("dead");
  if (run?.waits_for) return TERMS.waits;
  return OUTCOMES.get(outcome) ?? { name: outcome, tone: "plain" };
}

export const hasFailed = (record) => Boolean(record.exit_code);

export const exitBadge = (record) => hasFailed(record) && badge("bad", `Exit ${record.exit_code}`);

/** Words an undo, given what it took back. The first release piled "undo: " before an undo of an undo. */
const undoText = (title) =>
  el("bdi", {}, `Undo of ${title.replace(/^(undo: )+/, (pile) => "the undo of ".repeat(pile.length / "undo: ".length))}`);

/** Words the step of a checkpoint. */
export function stepText({ kind, text }) {
  if (kind === "other") return "Not by an agent";
  if (kind === "undo") return text.startsWith("undo: ") ? undoText(text.replace("undo: ", "")) : el("bdi", {}, text);
  return [kind === "edit" && el("span.meta", {}, "Edit: "), literal(text)];
}

export function recordText({ kind, outcome, text }) {
  if (kind === "undo") return undoText(text);
  if (kind === "command" || outcome === "stalled") return literal(text);
  return [el("span.meta", {}, `${kindName(kind)}: `), PROSE.includes(kind) ? el("bdi", {}, text) : literal(text)];
}

/** Words what is unusual about a record. A timeline has no column for the outcome, so there that comes first. */
export function remark({ outcome, by, allowed, error, reason, uncovered }, where) {
  const name = where === "timeline" && outcome !== "finished" && (outcome !== "accepted" || by === "user") && OUTCOMES.get(outcome)?.name;
  const who = by === "user" && (name ? `${name} by you` : "By you");
  return joined(who || name, allowed && "Always allowed", sentence(error || reason), uncovered && `Undo does not cover: ${uncovered}`);
}
