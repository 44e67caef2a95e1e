// The sheet that shows what a command or a run changed, and offers Undo.

import { button, byId, disable, el, fill, icon, literal, notice, separated, setText } from "./dom.js";
import { fileRow } from "./file.js";
import { List } from "./list.js";
import { openModal } from "./modal.js";
import { Pager } from "./pager.js";
import { tally } from "./tally.js";
import { previewUndo } from "./undo.js";
import { count, timeElement } from "./words.js";

const FIRST_FILES = 100;
const OPENED_FILES = 3; // So few start with their diffs open.
const UNFILTERED_FILES = 12;
const NAMED_UNSAVED = 5;
const TYPING_PAUSE_MS = 200;

const ONLY_COMMANDS =
  "This is what the run’s commands and accepted edits changed. An edit that the agent made between them without asking is not listed.";

const sheet = byId("changes");

function notes({ of, undone_at }, isRun) {
  const unsaved = of.unsaved.slice(0, NAMED_UNSAVED).map(literal);
  const ofCommand = [
    of.open && notice("info", "warning", "This command’s end has not been seen, so this is what has changed up to now."),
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
  return [
    undone_at &&
      notice("info", "undo", "You used Undo on this at ", timeElement(undone_at, "moment"), ". The list shows what had been changed."),
    isRun ? el("p.meta", {}, ONLY_COMMANDS) : ofCommand,
  ];
}

/** The content of the sheet for one selection. */
class Changes {
  #selection;
  #scopes = el("div.scopes");
  #title = el("h2", { id: "changes-title", tabindex: "-1" }, "Reading the changes…");
  #place = el("p.meta");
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
  #undo = button("button.primary.undo", "Undo…", () => this.#preview({}, this.#selection.run ? "this run" : "this command"));
  #list = new List(this.#files, (file) => fileRow(file, this.#selection, () => this.#preview({ file: file.id }, "this file")));
  #pager;
  #typing;

  constructor({ checkpoint = "", workspace = "", run_id = "", run = false, title }) {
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
    fill(sheet, el("header", {}, this.#scopes, close, this.#title, this.#place), body, el("footer", {}, this.#total, this.#undo));
    disable(this.#undo, true);
    this.#pager = new Pager(body, "changes", FIRST_FILES, (reply) => this.#draw(reply, title), {
      tooMany: "There are more files than this page can list. Filter them, or use “yesman diff”.",
      onFailure: () => this.#files.childElementCount === 0 && setText(this.#title, "Changes"),
    });
    this.#pager.search({ ...this.#selection, workspace, run_id });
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

  #preview(part, what) {
    previewUndo({ ...this.#selection, ...part }, what, () => this.#search());
  }

  #draw(reply, title) {
    const { of, folder, files } = reply;
    const { run } = this.#selection;
    // From here on it is this checkpoint, even if a later one becomes the workspace's latest.
    this.#selection.checkpoint = of.id;
    this.#pager.pin({ checkpoint: of.id, workspace: "" });
    const total = reply.tally.added + reply.tally.changed + reply.tally.deleted;
    if (!this.#scopes.hasChildNodes()) fill(this.#scopes, this.#scopeButtons(of, title));
    fill(this.#title, run ? el("bdi", {}, title ?? "All that this run changed") : literal(of.text));
    fill(
      this.#place,
      separated(" · ", el("bdi", {}, folder.path || folder.name), !run && timeElement(of.time, "moment"), count(total, "change")),
    );
    fill(this.#notes, notes(reply, run));
    this.#filter.hidden = total <= UNFILTERED_FILES;
    this.#list.show(files.map((file) => ({ ...file, opened: total <= OPENED_FILES })));
    const nothing = total > 0 ? "No path matches." : "Nothing that a checkpoint covers was changed.";
    setText(this.#empty, files.length > 0 ? "" : nothing);
    fill(this.#total, tally(reply.tally));
    fill(this.#undo, icon("undo"), run ? "Undo the run…" : "Undo this command…");
    disable(this.#undo, total === 0);
  }

  // Opened from a run's own row, no one command is meant.
  #scopeButtons({ id, run: runId }, title) {
    if (!runId || title !== undefined) return [];
    return [false, true].map((run) => {
      const choose = button("button.small.quiet", run ? "The whole run" : "This command", () => showChanges({ checkpoint: id, run }));
      choose.setAttribute("aria-pressed", run === this.#selection.run);
      return choose;
    });
  }
}

/** Opens the sheet for { checkpoint }, for { checkpoint, run: true, title? }, or for the latest change of { workspace, run_id? }. */
export function showChanges(what) {
  new Changes(what);
}

// A click beside the sheet lands on the dialog itself. So may the second half of the double click that opened it.
sheet.addEventListener("mousedown", (event) => event.target === sheet && event.detail === 1 && sheet.close());
// Secrets that were shown do not stay in the page.
sheet.addEventListener("close", () => sheet.open || fill(sheet));
