// The changed files whose names match the history's search.

import { showChanges } from "./changes.js";
import { button, byId, el, fill, onChange, separated } from "./dom.js";
import { fileName, verbBadge } from "./file.js";
import { List } from "./list.js";
import { Pager } from "./pager.js";
import { stepText } from "./record.js";
import { previewUndo } from "./undo.js";
import { agentName, timeElement } from "./words.js";

const FIRST_FILES = 8;

const section = byId("found");

function foundRow({ file, step }) {
  const about = el("div.what");
  const open = button("button.small.open", "See the change", () => showChanges({ checkpoint: step.id, filter: file.path }));
  const undo = button("button.small.undo-file", "Undo…", () => previewUndo({ checkpoint: step.id, file: file.id }));
  undo.ariaLabel = `Undo the change to ${file.path}`;
  const update = onChange(({ file, step, workspace }) => {
    const origin = separated(" · ", timeElement(step.time, "moment"), el("bdi", {}, workspace), step.agent && agentName(step.agent));
    fill(about, fileName(file), el("span.meta.clip", {}, origin, " · ", stepText(step)));
  });
  return { element: el("li", {}, verbBadge(file), about, el("div.buttons", {}, open, undo)), update };
}

const list = new List(section.querySelector("ul"), foundRow);

function draw({ files, folders }) {
  list.show(files.map(({ step, ...file }) => ({ id: `${step.id} ${file.id}`, file, step, workspace: folders[step.workspace].name })));
  section.classList.toggle("nothing", files.length === 0);
}

const pager = new Pager(section, "files", FIRST_FILES, draw, {
  tooMany: "More files match than this page can list. Type more of the name.",
  onFailure: () => section.classList.remove("nothing"),
});

/** Takes the history's query. A file has no outcome, so a search for one finds none. */
export function findFiles(query) {
  section.hidden = query.text.trim() === "" || query.outcome !== "";
  if (!section.hidden) pager.search(query);
}

export const followFiles = (revision) => section.hidden || pager.follow(revision);
