// The cards of what needs the person.

import { Card } from "./card.js";
import { byId, setText } from "./dom.js";
import { whyGone } from "./gone.js";
import { List } from "./list.js";
import { countNeeds, needs } from "./needs.js";
import { noticeMoves } from "./steady.js";

const SWEEP_MS = 500;

const container = byId("cards");
const list = new List(container, (item) => new Card(item, (gone) => whyGone(gone, status), draw));
let status;
let items = [];
let sweep;

const workspaceOf = (item) => status.workspaces.find(({ path }) => path === item.workspace);

function draw() {
  list.show(items);
  setText(byId("waiting-count"), String(countNeeds(status)));
  byId("waiting-count").hidden = countNeeds(status) === 0;
  noticeMoves();
  clearTimeout(sweep);
  if (container.childElementCount > items.length) sweep = setTimeout(draw, SWEEP_MS);
}

export function showWaiting(update) {
  status = update.status;
  items = needs(status).map((item) => ({
    workspace_name: update.folders[item.workspace]?.name,
    advice: workspaceOf(item)?.unasked_advice,
    can: status.runs.find((run) => run.id === item.conversation)?.can,
    undo: workspaceOf(item)?.undo,
    ...update.stakes[item.rule],
    ...item,
  }));
  draw();
}

/** Returns the card of the first item that fits, if there is one. */
export const findCard = (fits) => list.row(items.find(fits)?.id)?.element;
