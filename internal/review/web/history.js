// The history: its filters, and its records grouped by conversation.

import { conversationRow } from "./conversation.js";
import { byId, el, fill, onChange, setText } from "./dom.js";
import { List } from "./list.js";
import { Pager } from "./pager.js";
import { OUTCOMES } from "./words.js";

const FIRST_RECORDS = 200;
const TYPING_PAUSE_MS = 200;

const section = byId("history");
const container = section.querySelector(".records");
const filters = byId("filters");
const list = new List(container, conversationRow);
const query = () => Object.fromEntries(new FormData(filters));
let order = [];

function draw(records) {
  const groups = new Map();
  for (const record of records) {
    if (!groups.has(record.conversation)) groups.set(record.conversation, { id: record.conversation, records: [] });
    groups.get(record.conversation).records.push(record);
  }
  const conversations = [...groups.values()];
  // Two busy conversations would swap places under the reader at every record.
  if (container.matches(":hover, :focus-within")) conversations.sort((a, b) => order.indexOf(a.id) - order.indexOf(b.id));
  order = conversations.map(({ id }) => id);
  list.show(conversations);
  setText(section.querySelector(".empty"), Object.values(query()).some(Boolean) ? "Nothing matches." : "Nothing has happened yet.");
}

const pager = new Pager(section, "history", FIRST_RECORDS, draw);

let typing;
filters.addEventListener("input", (event) => {
  clearTimeout(typing);
  typing = setTimeout(() => pager.search(query()), event.target.name === "text" ? TYPING_PAUSE_MS : 0);
});
filters.addEventListener("submit", (event) => event.preventDefault());

const option = (value, name) => el("option", { value }, name);
fill(filters.elements.outcome, option("", "Any outcome"), [...OUTCOMES].map(([value, { name }]) => option(value, name)));

const offerWorkspaces = onChange((workspaces) => {
  const select = filters.elements.workspace;
  const chosen = select.value;
  fill(select, option("", "All workspaces"), workspaces.map(({ id, name }) => option(id, name)));
  if (workspaces.some(({ id }) => id === chosen)) select.value = chosen;
  else if (chosen) pager.search(query());
});

export function showHistory(state) {
  offerWorkspaces(state.workspaces.map(({ id, name }) => ({ id, name })));
  pager.follow(state.history);
}
