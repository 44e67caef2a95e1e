// One changed file as a row of a List. Its diff is read when it is first opened.

import { diff } from "./diff.js";
import { badge, button, disable, el, fill, giveFocus, hasFocus, icon, literal, onChange } from "./dom.js";
import { read } from "./server.js";
import { sentence } from "./words.js";

const FIRST_LINES = 300;
const TONES = { added: "good", changed: "warn", deleted: "bad" };

const aside = (...children) => el("div.withheld", {}, ...children);

export const verbBadge = ({ change }) => badge(TONES[change], sentence(change));

export function fileName({ path, folder, git }) {
  const cut = path.lastIndexOf("/") + 1;
  return el(
    "span",
    {},
    literal([el("span.folder", {}, path.slice(0, cut)), el("span.base.literal", {}, path.slice(cut), folder && "/")]),
    git && el("span.meta", {}, ` git: ${git}`),
  );
}

function describe({ lines, note, withheld, masked, more, capped }, ask) {
  const reveal = (words, label) =>
    aside(
      words,
      button("button.small.reveal", label, () => ask({ reveal: true })),
    );
  return [
    withheld && reveal("This file may hold secrets.", "Show it"),
    masked && reveal("What looks like a secret is shown as •••.", "Show it all"),
    note && aside(sentence(note), "."),
    !withheld && !note && lines.length === 0 && aside("There are no lines to compare."),
    lines.length > 0 && diff(lines, "Changed lines"),
    more &&
      (capped
        ? aside("The rest is too long for this page. “yesman diff” prints it.")
        : button("button.more", "Show more lines", () => ask({ last: lines.length * 4 }))),
  ];
}

export function fileRow(file, selection, undo) {
  const content = el("div");
  const summary = el("summary", {}, icon("chevron"), verbBadge(file), fileName(file), file.unsaved && badge("plain", "Not saved"));
  const details = el("details", { open: file.opened && "" }, summary, content);
  let query = { ...selection, file: file.id, last: FIRST_LINES };

  async function ask(more) {
    query = { ...query, ...more };
    try {
      const reply = await read("diff", query);
      const hadFocus = hasFocus(content);
      const shown = more?.last ? content.querySelectorAll(".diff > *").length : 0;
      fill(content, describe(reply, ask));
      // The button has gone, and the reader goes on at the first line that is new.
      if (hadFocus) giveFocus(content.querySelector(".diff")?.children[shown] ?? summary);
    } catch (error) {
      fill(
        content,
        aside(
          sentence(error.message),
          button("button.small", "Try again", () => ask()),
        ),
      );
    }
  }

  details.addEventListener("toggle", () => ask(), { once: true });
  // The button stays when its file is back, so that it keeps the focus.
  const undoButton = button("button.small.quiet.undo-file", "", undo);
  const element = el("li.file", {}, details, undoButton);
  const drawState = onChange((back) => {
    const state = file.change === "added" ? "Gone" : "Back";
    element.classList.toggle("back", back);
    fill(undoButton, icon(back ? "check" : "undo"), back ? state : "Undo");
    undoButton.ariaLabel = back ? `${file.path} is as it was before` : `Undo ${file.path}`;
    disable(undoButton, back);
  });
  return { element, update: ({ back }) => drawState(back) };
}
