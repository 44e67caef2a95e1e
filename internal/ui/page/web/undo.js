// Taking changes back: first a preview, then the result. Only the preview's button writes anything.

import { closeDialog, isDialogShowing, showDialog, toast } from "./dialog.js";
import { button, disable, el, literal, notice } from "./dom.js";
import { send } from "./server.js";
import { count, sentence } from "./words.js";

// By what the command did to a path: what an undo will do, and has done.
const STEPS = [
  ["deleted", "Brings back", "Brought back"],
  ["changed", "Reverts", "Reverted"],
  ["added", "Removes", "Removed"],
];

function paths(heading, { count: all, first }) {
  const rows = first.map(({ path, note }) => el("li", {}, literal(path), note && el("span.meta", {}, ` · ${note}`)));
  const rest = all > first.length && el("li.meta", {}, `and ${(all - first.length).toLocaleString()} more`);
  return el("div.step", {}, el("h3", {}, heading), el("ul.paths", { tabindex: "0" }, rows, rest));
}

function describe({ undone, conflicts, left, notes, failure }, isDone) {
  const files = (list) => count(list.count, "file");
  return [
    failure && notice("bad", "warning", sentence(failure)),
    STEPS.map(([verb, will, has]) => undone[verb] && paths(`${isDone ? has : will} ${files(undone[verb])}`, undone[verb])),
    conflicts.count > 0 &&
      el("div.conflicts", {}, paths(`${count(conflicts.count, "conflict")}${isDone ? ", left alone" : ""}`, conflicts)),
    left.count > 0 && paths(`${isDone ? "Could not" : "Cannot"} take back ${files(left)}`, left),
    notes.map((note) => notice("warn", "warning", note)),
  ];
}

const closeButton = (label) => button("button.cancel", label, closeDialog);

/** Shows what an undo of a selection would do. what names it, as in "this file", and onDone follows an undo. */
export async function previewUndo(selection, what, onDone) {
  const title = `Undo ${what}?`;
  const waiting = el("p.meta", {}, "Comparing with the files as they are now…");
  showDialog(title, waiting, closeButton("Cancel"));
  const plan = await send("undo", selection).catch((error) => ({ error }));
  if (!isDialogShowing(waiting)) return;
  if (plan.error) return showDialog("This cannot be undone", notice("bad", "warning", sentence(plan.error.message)), closeButton("Close"));
  const hasSteps = Object.keys(plan.undone).length > 0;
  if (!hasSteps && plan.conflicts.count === 0) {
    const same = plan.left.count === 0 && el("p", {}, "The files are already as they were before.");
    return showDialog("Nothing to undo", [same, describe(plan, false)], closeButton("Close"));
  }
  const force = el("input.force", { type: "checkbox" });
  const confirm = button("button.primary.confirm", "Undo", () => carryOut({ ...selection, force: force.checked, confirmed: true }, onDone));
  disable(confirm, !hasSteps);
  force.addEventListener("input", () => disable(confirm, !hasSteps && !force.checked));
  const body = [
    describe(plan, false),
    plan.conflicts.count > 0 &&
      el(
        "label.choice",
        {},
        force,
        el("span", {}, "Take back the conflicts too, with their later changes", el("p.meta", {}, "Otherwise they are left as they are.")),
      ),
    el("p.meta", {}, "The files are saved first as they are now, so this can be undone too."),
  ];
  showDialog(title, body, closeButton("Cancel"), confirm);
}

async function carryOut(request, onDone) {
  const waiting = el("p.meta", {}, "This goes on even if you close the page.");
  showDialog("Undoing…", waiting, closeButton("Close"));
  const result = await send("undo", request).catch((error) => ({ error }));
  onDone();
  const title = resultTitle(result);
  if (!isDialogShowing(waiting)) return toast(result.error?.message ?? `${title}.`);
  if (result.error) return showDialog(title, notice("bad", "warning", sentence(result.error.message)), closeButton("Close"));
  const again =
    result.checkpoint &&
    button("button.redo", "Take this undo back…", () => previewUndo({ checkpoint: result.checkpoint }, "the undo", onDone));
  showDialog(title, describe(result, true), closeButton("Done"), again);
}

function resultTitle({ error, checkpoint, failure, conflicts, left }) {
  if (error) return "The undo did not finish";
  if (!checkpoint) return "Nothing was changed";
  return failure || conflicts.count + left.count > 0 ? "Partly undone" : "Undone";
}
