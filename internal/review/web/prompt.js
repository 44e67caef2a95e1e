// What a card says about its prompt.

import { badge, el } from "./dom.js";
import { kindName, sentence, timeElement } from "./words.js";

export function describePrompt(prompt) {
  const partIsMarked = prompt.pieces.length > 1;
  return [
    el(
      "header",
      {},
      badge("info", kindName(prompt.kind)),
      el("h3", {}, el("bdi", {}, prompt.workspace), el("bdi.title", {}, prompt.title)),
      timeElement(prompt.since, "ago"),
    ),
    el("p.why", {}, sentence(prompt.reason), prompt.rule && el("code.rule", { title: "The rule that holds it" }, prompt.rule)),
    el("div.subject", {}, markedText(prompt), prompt.diff.length > 0 && diff(prompt.diff)),
    el(
      "ul.facts",
      {},
      prompt.part && !partIsMarked && fact("plain", "Held for ", el("code.literal", {}, el("mark", {}, prompt.part))),
      prompt.cwd && fact("plain", "In ", el("code.literal", {}, prompt.cwd)),
      prompt.diff.length > 0 && fact("plain", diffSize(prompt.diff)),
      prompt.leavesSandbox && fact("warn", "Runs outside the sandbox."),
      prompt.kind === "file-edit" && prompt.diff.length === 0 && fact("warn", "No diff came with this edit. Look at it in the IDE first."),
      prompt.answerable && !prompt.carriesReason && fact("plain", "A reason for rejecting will not reach the agent."),
      !prompt.answerable && fact("info", "Answer this in the IDE. It cannot be answered from here."),
    ),
  ];
}

const fact = (tone, ...children) => el("li", { "data-tone": tone }, ...children);

function markedText({ pieces, part }) {
  const children = pieces.flatMap((piece, i) => (i === 0 ? [piece] : [el("mark", {}, part), piece]));
  return el("pre.text.literal", {}, children.some(Boolean) ? children : el("em", {}, "(empty)"));
}

const LINE_TAGS = { added: "ins", removed: "del", same: "span", remark: "span.remark" };

function diff(lines) {
  const rows = lines.map((line) => el(`${LINE_TAGS[line.change]}.literal`, {}, line.text));
  return el("div.diff", { tabindex: "0", role: "group", "aria-label": "Proposed changes" }, rows);
}

function diffSize(lines) {
  const total = (change) => lines.filter((line) => line.change === change).length;
  return `Lines: ${total("added")} added, ${total("removed")} removed.`;
}
