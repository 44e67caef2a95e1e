// The losses. Each is shown until its files are back or the person dismisses it.

import { showChanges } from "./changes.js";
import { told } from "./dialog.js";
import { button, byId, el, fill, giveFocus, icon, onChange, separated, setText } from "./dom.js";
import { List } from "./list.js";
import { send } from "./server.js";
import { agentName, count, timeElement } from "./words.js";

const FIRST_LOSSES = 4; // More would push the waiting prompts out of sight.

function describe({ text, summary, files, workspace_name, agent, time }) {
  const origin = separated(" · ", agentName(agent), timeElement(time, "moment"), el("code.literal.short", { title: text }, text));
  return [
    el("p", {}, el("strong", {}, `${count(files, "file")} lost in `, el("bdi", {}, workspace_name), "."), " ", el("bdi", {}, summary)),
    el("p.meta", {}, origin),
  ];
}

function lossRow({ id, checkpoint }) {
  const words = el("div.loss-words");
  const review = button("button.small.review", "", () => showChanges({ checkpoint }));
  const dismiss = button("button.small.quiet.dismiss", "Dismiss", () => told(send("dismiss", { id })));
  const element = el("div.notice", {}, icon("warning"), words, el("div.buttons", {}, review, dismiss));
  const update = onChange((loss) => {
    element.dataset.tone = loss.serious ? "bad" : "warn";
    setText(review, loss.no_copy < loss.files ? "Review or undo" : "Review");
    fill(words, describe(loss));
  });
  return { element, update };
}

const list = new List(byId("losses"), lossRow);
const more = byId("more-losses");
let losses = [];
let showsAll = false;

function draw() {
  const shown = showsAll ? losses : losses.slice(0, FIRST_LOSSES);
  list.show(shown);
  more.hidden = shown.length === losses.length;
  setText(more, `Show ${losses.length - shown.length} more`);
}

more.addEventListener("click", () => {
  showsAll = true;
  draw();
  giveFocus(list.row(losses[FIRST_LOSSES].id).element);
});

/** Shows the status's losses, the serious ones first. */
export function showLosses(latest) {
  losses = latest.toSorted((a, b) => b.serious - a.serious);
  draw();
}
