// The prompts that wait for the person.

import { Card } from "./card.js";
import { byId, setText } from "./dom.js";
import { List } from "./list.js";
import { noticeMoves } from "./steady.js";

const SWEEP_MS = 500;

const container = byId("prompts");
const list = new List(container, (prompt) => new Card(prompt, () => showWaiting(waiting)));
let waiting = [];
let sweep;

export function showWaiting(prompts) {
  waiting = prompts;
  list.show(prompts);
  setText(byId("waiting-count"), String(prompts.length));
  byId("waiting-count").hidden = prompts.length === 0;
  byId("nothing-waits").hidden = container.childElementCount > 0;
  noticeMoves();

  clearTimeout(sweep);
  if (container.childElementCount > prompts.length) sweep = setTimeout(showWaiting, SWEEP_MS, prompts);
}
