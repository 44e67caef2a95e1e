// The cards of what needs the person.

import { Card } from "./card.js";
import { byId, setText } from "./dom.js";
import { List } from "./list.js";
import { needs } from "./needs.js";
import { noticeMoves } from "./steady.js";

const SWEEP_MS = 500;

const container = byId("cards");
const list = new List(container, (item) => new Card(item, whyGone, draw));
let status;
let items = [];
let sweep;

const workspaceOf = (item) => status.workspaces.find(({ path }) => path === item.workspace);

/** Says only what the status shows: an item can leave the list without having been answered. */
function whyGone(item) {
  const isPrompt = ["hold", "plan", "question"].includes(item.type);
  if (status.servers === 0) return "Antigravity is out of reach, so this cannot be settled here.";
  if (workspaceOf(item)?.state === "paused")
    return isPrompt ? "Its workspace is paused. This may still wait in Antigravity." : "Its workspace is paused.";
  return isPrompt ? "No longer waiting: it was answered elsewhere, or has changed." : "This no longer needs you.";
}

function draw() {
  list.show(items);
  setText(byId("waiting-count"), String(items.length));
  byId("waiting-count").hidden = items.length === 0;
  noticeMoves();
  clearTimeout(sweep);
  if (container.childElementCount > items.length) sweep = setTimeout(draw, SWEEP_MS);
}

export function showWaiting(update) {
  status = update.status;
  items = needs(status).map((item) => ({
    workspace_name: update.folders[item.workspace]?.name,
    advice: update.unasked_advice,
    undo: workspaceOf(item)?.undo,
    ...update.stakes[item.rule],
    ...item,
  }));
  draw();
}

/** Returns the card of the first item that fits, if there is one. */
export const findCard = (fits) => list.row(items.find(fits)?.id)?.element;
