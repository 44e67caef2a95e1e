import { el } from "./dom.js";

const LINE_TAGS = { added: "ins", removed: "del", same: "span", remark: "span.remark" };

/** Draws the lines of a diff, as text. */
export function diff(lines, label) {
  const rows = lines.map((line) => el(`${LINE_TAGS[line.change]}.literal`, {}, line.text));
  return el("div.diff", { tabindex: "0", role: "group", "aria-label": label }, rows);
}
