import { el, toned } from "./dom.js";

/** Counts the files that were deleted, changed and added. */
export function tally({ added, changed, deleted }) {
  const part = (n, tone, word) => n > 0 && toned(tone, `${n.toLocaleString()} ${word}`);
  return el("span.tally", {}, part(deleted, "bad", "deleted"), part(changed, "warn", "changed"), part(added, "good", "added"));
}
