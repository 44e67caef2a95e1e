// The sheet that shows what a step or a run changed, and offers Undo.

import { button, byId, disable, el, fill, hasFocus, icon, literal, notice, separated, setText } from "./dom.js";
import { fileRow } from "./file.js";
import { List } from "./list.js";
import { openModal } from "./modal.js";
import { Pager } from "./pager.js";
import { tally } from "./tally.js";
import { previewUndo } from "./undo.js";
import { count, sentence, timeElement } from "./words.js";

const FIRST_FILES = 100;
const OPENED_FILES = 3; // So few start with their diffs open.
const UNFILTERED_FILES = 12;
const NAMED_UNSAVED = 5;
const TYPING_PAUSE_MS = 200;

const STEP_NAMES = { command: "command", edit: "edit", undo: "undo", other: "change" };

const sheet = byId("changes");

function notes({ of, undone_at, back }, total, isRun) {
  const unsaved = of.unsaved.slice(0, NAMED_UNSAVED).map(literal);
  const ofCommand = [
    of.open && notice("info", "warning", "This step’s end has not been seen, so this is what has changed up to now."),
    of.uncovered && notice("warn", "warning", el("strong", {}, "Not covered: "), of.uncovered),
    !of.uncovered &&
      unsaved.length > 0 &&
      notice(
        "plain",
        "warning",
        "Not saved, so Undo cannot bring them back: ",
        separated(", ", ...unsaved),
        of.unsaved.length > unsaved.length && " and more",
      ),
    of.beyond && notice("warn", "warning", `Undo brings back files only, and this command also ${of.beyond.join(" and ")}.`),
  ];
  const used = undone_at && [" You used Undo on this at ", timeElement(undone_at, "moment"), "."];
  const state =
    back === total
      ? "All of this is back as it was before."
      : `${back.toLocaleString()} of ${count(total, "change")} ${back === 1 ? "is" : "are"} taken back.`;
  return [back > 0 && notice(back === total ? "good" : "info", "undo", state, used), !isRun && ofCommand];
}

/** The content of the sheet for one selection. */
class Changes {
  #selection;
  #scopes = el("div.scopes");
  #title = el("h2", { id: "changes-title", tabindex: "-1" }, "Reading the changes…");
  #about = el("p.meta");
  #notes = el("div.notes");
  #filter = el("input", {
    type: "search",
    placeholder: "Filter by path",
    "aria-label": "Filter the files",
    spellcheck: "false",
    hidden: "",
  });
  #files = el("ul.panel.files");
  #empty = el("p.empty");
  #total = el("span.tally");
  #undo = button("button.primary.undo", "Undo…", () => this.#preview({}));
  #list = new List(this.#files, (file) => fileRow(file, this.#selection, () => this.#preview({ file: file.id })));
  #pager;
  #typing;

  constructor({ checkpoint = "", workspace = "", run_id = "", run = false, onlyRun = false, filter = "" }) {
    this.#selection = { checkpoint, run };
    const close = button("button.quiet.small", icon("cross"), () => sheet.close());
    close.ariaLabel = "Close";
    const more = el("button.more", { type: "button", hidden: "" }, "Show more files");
    const body = el(
      "div.body",
      {},
      this.#notes,
      this.#filter,
      this.#files,
      this.#empty,
      el("p.failure", { role: "alert" }),
      el("p.footnote"),
      more,
    );
    fill(sheet, el("header", {}, this.#scopes, close, this.#title, this.#about), body, el("footer", {}, this.#total, this.#undo));
    disable(this.#undo, true);
    this.#pager = new Pager(body, "changes", FIRST_FILES, (reply) => this.#draw(reply, onlyRun), {
      tooMany: "There are more files than this page can list. Filter them, or use “yesman diff”.",
      onFailure: () => this.#files.childElementCount === 0 && setText(this.#title, "Changes"),
    });
    this.#filter.value = filter;
    this.#pager.search({ ...this.#selection, workspace, run_id, text: filter });
    this.#filter.addEventListener("input", () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => this.#search(), TYPING_PAUSE_MS);
    });
    openModal(sheet);
    this.#title.focus();
  }

  #search() {
    this.#pager.search({ ...this.#selection, text: this.#filter.value });
  }

  #preview(part) {
    previewUndo({ ...this.#selection, ...part }, () => this.#pager.refresh());
  }

  #draw(reply, onlyRun) {
    const { of, title, folder, files } = reply;
    const { run } = this.#selection;
    // From here on it is this checkpoint, even if a later one becomes the workspace's latest.
    this.#selection.checkpoint = of.id;
    this.#pager.pin({ checkpoint: of.id, workspace: "" });
    const total = reply.tally.added + reply.tally.changed + reply.tally.deleted;
    if (!onlyRun && !this.#scopes.hasChildNodes()) fill(this.#scopes, this.#scopeButtons(of));
    fill(this.#title, !run && of.kind === "command" ? literal(of.text) : el("bdi", {}, sentence(title)));
    fill(
      this.#about,
      separated(" · ", el("bdi", {}, folder.path || folder.name), !run && timeElement(of.time, "moment"), count(total, "change")),
    );
    fill(this.#notes, notes(reply, total, run));
    this.#filter.hidden = total <= UNFILTERED_FILES && this.#filter.value === "" && !hasFocus(this.#filter);
    this.#list.show(files.map((file) => ({ ...file, opened: files.length <= OPENED_FILES })));
    const nothing = total > 0 ? "No path matches." : "Nothing that a checkpoint covers was changed.";
    setText(this.#empty, files.length > 0 ? "" : nothing);
    fill(this.#total, tally(reply.tally));
    fill(this.#undo, icon("undo"), run ? "Back to before this run" : `Undo this ${STEP_NAMES[of.kind]}…`);
    disable(this.#undo, total === 0);
  }

  #scopeButtons({ id, kind, run: runId }) {
    if (!runId) return [];
    return [false, true].map((run) => {
      const choose = button("button.small.quiet", run ? "The whole run" : `This ${STEP_NAMES[kind]}`, () =>
        showChanges({ checkpoint: id, run }),
      );
      choose.setAttribute("aria-pressed", run === this.#selection.run);
      return choose;
    });
  }
}

/**
 * Opens the sheet for a checkpoint, or for the latest change of a workspace and perhaps a run_id.
 * With run it shows the whole run, and with onlyRun it offers no single step. filter is part of a path.
 */
export function showChanges(what) {
  new Changes(what);
}

// A click beside the sheet lands on the dialog itself. So may the second half of the double click that opened it.
sheet.addEventListener("mousedown", (event) => event.target === sheet && event.detail === 1 && sheet.close());
// Secrets that were shown do not stay in the page.
sheet.addEventListener("close", () => sheet.open || fill(sheet));
