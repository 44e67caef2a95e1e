// Taking changes back: first a preview, then the result. Only the preview's button writes anything, and only what the preview showed.

import { closeDialog, isDialogShowing, showDialog, toast } from "./dialog.js";
import { button, disable, el, fill, literal, notice } from "./dom.js";
import { send } from "./server.js";
import { count, sentence } from "./words.js";

// By what was done to a file, or to something in git: what an undo will do, and has done.
const DEEDS = [
  ["deleted", "Brings back", "Brought back"],
  ["changed", "Reverts", "Reverted"],
  ["added", "Removes", "Removed"],
];

function names(heading, { count: all, first }) {
  const rows = first.map(({ name, note }) => el("li", {}, literal(name), note && el("span.meta", {}, ` · ${note}`)));
  const rest = all > first.length && el("li.meta", {}, `and ${(all - first.length).toLocaleString()} more`);
  return el("div.step", {}, el("h3", {}, heading), el("ul.paths", { tabindex: "0" }, rows, rest));
}

const conflictList = (list, fate) => list.count > 0 && el("div.conflicts", {}, names(`${count(list.count, "conflict")}, ${fate}`, list));

function describe({ files, git, conflicts, left, notes }, isDone) {
  const deeds = (lists, object) =>
    DEEDS.map(([verb, will, has]) => lists[verb] && names(`${isDone ? has : will} ${object(lists[verb])}`, lists[verb]));
  return [
    deeds(files, (list) => count(list.count, "file")),
    deeds(git, () => "in git"),
    conflictList(conflicts, "left alone"),
    left.count > 0 && names(`${isDone ? "Could not" : "Cannot"} take back ${count(left.count, "change")}`, left),
    notes.map((note) => notice("warn", "warning", note)),
  ];
}

const acts = ({ files, git }) => Object.keys({ ...files, ...git }).length > 0;
const closeButton = (label) => button("button.cancel", label, closeDialog);
const failureNotice = (message) => notice("bad", "warning", sentence(message));

function forceChoice(box) {
  const words = el("span", {}, "Take back the conflicts too", el("p.meta", {}, "What was changed in them since is then lost."));
  return el("label.choice", {}, box, words);
}

/** Shows what an undo of { checkpoint, run?, file? } would do. onDone follows an undo, and warning heads the preview. */
export async function previewUndo(selection, onDone = () => {}, warning = undefined) {
  const waiting = el("p.meta", {}, "Comparing with the files as they are now…");
  showDialog("Undo", waiting, closeButton("Cancel"));
  const { error, title, plan, forced } = await send("preview", selection).catch((error) => ({ error }));
  if (!isDialogShowing(waiting)) return warning && toast(warning);
  if (error) return showDialog("This cannot be undone", failureNotice(error.message), closeButton("Close"));
  const heading = warning && notice("bad", "warning", el("strong", {}, warning));
  if (!acts(plan) && !forced) {
    const same = plan.left.count === 0 && !plan.incomplete && el("p", {}, "The files are already as they were before.");
    return showDialog("Nothing to undo", [heading, same, describe(plan, false)], closeButton("Close"));
  }
  const force = el("input.force", { type: "checkbox" });
  const chosen = () => (force.checked ? forced : plan);
  const confirm = button("button.primary.confirm", "Undo", () => carryOut(selection, force.checked, chosen().fingerprint, onDone));
  const shown = el("div.plan");
  const draw = () => {
    fill(shown, describe(chosen(), false), force.checked && conflictList(plan.conflicts, "taken back too"));
    disable(confirm, !acts(chosen()));
  };
  force.addEventListener("input", draw);
  draw();
  const assurance = el("p.meta", {}, "The files are saved first as they are now, so this can be undone too.");
  const question = `Undo ${selection.file ? "the change to this file" : title}?`;
  showDialog(question, [heading, shown, forced && forceChoice(force), assurance], closeButton("Cancel"), confirm);
}

async function carryOut(selection, force, shown, onDone) {
  const waiting = el("p.meta", {}, "This goes on even if you close the page.");
  showDialog("Undoing…", waiting, closeButton("Close"));
  const result = await send("undo", { ...selection, force, shown }).catch((error) => ({ error }));
  onDone();
  if (result.outdated) {
    const warning = "The files have changed since the preview, so nothing was taken back.";
    return isDialogShowing(waiting) ? previewUndo(selection, onDone, `${warning} Look again.`) : toast(warning);
  }
  const title = resultTitle(result);
  if (!isDialogShowing(waiting)) return toast(result.error?.message ?? `${title}.`);
  if (result.error) return showDialog(title, failureNotice(result.error.message), closeButton("Close"));
  const again =
    result.checkpoint && button("button.redo", "Take this undo back…", () => previewUndo({ checkpoint: result.checkpoint }, onDone));
  showDialog(title, [result.failure && failureNotice(result.failure), describe(result, true)], closeButton("Done"), again);
}

function resultTitle({ error, checkpoint, failure, incomplete, conflicts, left }) {
  if (error) return "The undo did not finish";
  if (!checkpoint) return "Nothing was changed";
  return failure || incomplete || conflicts.count + left.count > 0 ? "Partly undone" : "Undone";
}
