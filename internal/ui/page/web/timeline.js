import { showChanges } from "./changes.js";
import { button, el, fill, giveFocus, onChange, setText, sign } from "./dom.js";
import { List } from "./list.js";
import { Reader } from "./reader.js";
import { exitBadge, hasFailed, recordId, recordText, remark, stepText } from "./record.js";
import { tally } from "./tally.js";
import { OUTCOMES, count, dayOf, sentence, timeElement } from "./words.js";

// A timeline longer than this folds its stretches of routine, so that the rest stands out.
const UNFOLDED_STEPS = 12;
const SHORTEST_FOLD = 3;
const LAST_STEPS = 2;
const LIVE_POLL_MS = 3000;

/** The steps of one run, oldest first. */
export class Timeline {
  #steps = el("ol.timeline");
  #failure = el("p.failure", { role: "alert" });
  #footnote = el("p.footnote");
  elements = [this.#steps, this.#failure, this.#footnote];

  #list = new List(this.#steps, (item) => (item.record || item.changes ? stepRow() : item.folded ? this.#foldRow(item) : dayRow(item)));
  #reader = new Reader("timeline", (reply) => this.#take(reply));
  #items = [];
  #unfolded = new Set();
  #isLive = false;
  #again;
  #onCheckpoint;

  /** onCheckpoint is given the checkpoint that stands for the whole run, or "" while the run has changed nothing. */
  constructor(onCheckpoint) {
    this.#onCheckpoint = onCheckpoint;
  }

  follow({ id, conversation, workspace, started, ended, history }) {
    this.#isLive = !ended;
    this.#reader.follow(history, { id, conversation, workspace, started, ended: ended ?? "" });
  }

  #take({ error, records, changes, unrecorded, checkpoint, more }) {
    setText(this.#failure, error ? sentence(error.message) : "");
    if (error) return;
    // An edit leaves no record, and the state after a command is saved later than its record is written.
    clearTimeout(this.#again);
    if (this.#isLive || Object.values(changes).some(({ open }) => open)) this.#pollLater();
    // A hold and its answer share a checkpoint, and the later of them shows it.
    const owners = new Map(records.map((record) => [record.checkpoint, record]));
    const changesOf = (record) => (owners.get(record.checkpoint) === record ? changes[record.checkpoint] : undefined);
    const steps = [
      ...records.filter(isStep).map((record) => ({ id: recordId(record), time: record.time, record, changes: changesOf(record) })),
      ...unrecorded.map((changes) => ({ id: changes.id, time: changes.time, changes })),
    ];
    this.#items = withDays(steps.sort((a, b) => Date.parse(a.time) - Date.parse(b.time)));
    const note = more ? "Earlier steps are left out here. “yesman history” has them." : "";
    setText(this.#footnote, this.#items.length === 0 ? "No commands or edits so far." : note);
    this.#draw();
    this.#onCheckpoint(checkpoint);
  }

  #pollLater() {
    this.#again = setTimeout(() => {
      if (this.#steps.checkVisibility() && !document.hidden) this.#reader.read();
      else if (this.#steps.isConnected) this.#pollLater();
    }, LIVE_POLL_MS);
  }

  #draw() {
    const foldable = this.#items.length > UNFOLDED_STEPS ? this.#items.length - LAST_STEPS : 0;
    const shown = [];
    let stretch = [];
    const endStretch = () => {
      if (stretch.length < SHORTEST_FOLD || this.#unfolded.has(`fold ${stretch[0].id}`)) shown.push(...stretch);
      else shown.push({ id: `fold ${stretch[0].id}`, first: stretch[0].id, folded: foldLabel(stretch) });
      stretch = [];
    };
    this.#items.forEach((item, i) => {
      if (i < foldable && isRoutine(item)) return stretch.push(item);
      endStretch();
      shown.push(item);
    });
    this.#list.show(shown);
  }

  #foldRow({ id, first }) {
    const unfold = button("button.small.quiet", "", () => {
      this.#unfolded.add(id);
      this.#draw();
      giveFocus(this.#list.row(first).element);
    });
    return { element: el("li.fold", {}, unfold), update: ({ folded }) => setText(unfold, folded) };
  }
}

// The run's own row says how it ended, but a death that was followed by more is a step.
const isStep = (record, i, records) => record.outcome !== "finished" || (record.error && i < records.length - 1);

function isRoutine({ record, changes }) {
  if (!record) return changes?.kind === "edit" && changes.deleted === 0;
  return ["accepted", "ran"].includes(record.outcome) && !hasFailed(record) && !remark(record, "timeline") && !changes;
}

function foldLabel(steps) {
  const commands = steps.filter(({ record }) => record).length;
  const edits = steps.length - commands;
  return `Show ${[commands > 0 && count(commands, "routine command"), edits > 0 && count(edits, "edit")].filter(Boolean).join(" and ")}`;
}

/** Heads each day's steps, if there is more than one day. */
function withDays(steps) {
  const days = Map.groupBy(steps, ({ time }) => dayOf(time));
  return days.size < 2 ? steps : [...days].flatMap(([day, steps]) => [{ id: day, time: steps[0].time }, ...steps]);
}

const dayRow = ({ time }) => ({ element: el("li.day", {}, el("span.label", {}, timeElement(time, "day"))) });

const SIGNS = new Map([
  ["held", ["warn", "pause", "Held"]],
  ["rejected", ["bad", "cross", "Rejected"]],
  ["failed", ["bad", "alert", "Could not be answered"]],
  ["stalled", ["warn", "clock", "Stalled"]],
  ["sent", ["info", "play", "Sent"]],
  ["undone", ["info", "undo", "Undone"]],
  ["finished", ["bad", "cross", OUTCOMES.get("dead").name]],
]);

/** Only a command that is known to have succeeded gets a tick. */
function stepSign(record) {
  if (hasFailed(record)) return sign("bad", "alert", "Failed");
  if (record.exit_code === 0) return sign("good", "check", "Succeeded");
  return sign(...(SIGNS.get(record.outcome) ?? ["plain", "dash", "No exit code is known"]));
}

function describeRecord(record, changes) {
  if (record.outcome === "finished") return OUTCOMES.get("dead").name;
  return changes?.kind === "undo" || changes?.kind === "edit" ? stepText(changes) : recordText(record);
}

/** Draws a record, a checkpoint that no record names, or a record with its checkpoint. */
function stepRow() {
  const element = el("li");
  const update = onChange(({ time, record, changes }) => {
    const label = changes && (changes.open ? "Changes so far" : tally(changes));
    const open = changes && button("button.small.step-changes", label, () => showChanges({ checkpoint: changes.id }));
    const what = el(
      "div.what",
      {},
      el("span.line", {}, record ? describeRecord(record, changes) : stepText(changes)),
      record && el("span.meta", {}, remark(record, "timeline")),
    );
    const mark = record ? stepSign(record) : sign("plain", "pencil", "Changed files");
    fill(element, timeElement(time, "clock"), mark, what, el("div.result", {}, record && exitBadge(record), open));
  });
  return { element, update };
}
