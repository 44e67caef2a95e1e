// The history: its filters, and its records by day and conversation.

import { conversationRow } from "./conversation.js";
import { byId, el, fill, onChange, setText } from "./dom.js";
import { findFiles, followFiles } from "./found.js";
import { List } from "./list.js";
import { Pager } from "./pager.js";
import { showView } from "./views.js";
import { OUTCOMES, dayOf, timeElement } from "./words.js";

const FIRST_RECORDS = 200;
const TYPING_PAUSE_MS = 200;
const FILTERS = ["text", "workspace", "outcome", "since"];

const section = byId("log");
const container = section.querySelector(".records");
const filters = byId("filters");
const dayRow = ({ time }) => ({ element: el("h3.label.period", {}, timeElement(time, "day")) });
const list = new List(container, (item) => (item.records ? conversationRow((n) => pager.extend(n)) : dayRow(item)));
let order = [];

function countOutcomes(records) {
  const counts = {};
  for (const { outcome } of records) counts[outcome] = (counts[outcome] ?? 0) + 1;
  return counts;
}

/** Groups a day's records. counts has the day's true totals if the records are only its last part. */
function conversationsOf(day, records, folders, counts) {
  const conversations = [...Map.groupBy(records, (record) => record.conversation)].map(([conversation, records]) => ({
    id: `${day} ${conversation}`,
    records,
    workspace: folders[records[0].workspace].name,
    counts: counts?.[conversation] ?? countOutcomes(records),
  }));
  // Two busy conversations would swap places under the reader at every record.
  if (container.matches(":hover, :focus-within")) conversations.sort((a, b) => order.indexOf(a.id) - order.indexOf(b.id));
  return conversations;
}

function draw({ records, folders, last_day }, query) {
  const days = [...Map.groupBy(records, (record) => dayOf(record.time))];
  const items = days.flatMap(([day, records], i) => [
    { id: day, time: records[0].time },
    ...conversationsOf(day, records, folders, i === days.length - 1 ? last_day : undefined),
  ]);
  order = items.map(({ id }) => id);
  list.show(items);
  const empty = section.querySelector(":scope > .empty");
  empty.hidden = records.length > 0;
  // By the query that was answered, as the fields may have changed since.
  setText(empty, FILTERS.some((name) => query[name].trim()) ? "No record matches." : "Nothing has happened yet.");
}

const query = () => ({ ...Object.fromEntries(new FormData(filters)), zone: Intl.DateTimeFormat().resolvedOptions().timeZone });

let pager;
let typing;

function search() {
  clearTimeout(typing);
  // Not in the address, where the browser's own history would keep the words.
  sessionStorage.setItem("filters", JSON.stringify(query()));
  pager.search(query());
  findFiles(query());
}

filters.addEventListener("input", (event) => {
  clearTimeout(typing);
  typing = setTimeout(search, event.target.name === "text" ? TYPING_PAUSE_MS : 0);
});
filters.addEventListener("submit", (event) => event.preventDefault());
// Some browsers empty the field on Escape without saying so, and others leave it.
filters.elements.text.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing) return;
  event.target.value = "";
  search();
});

const option = (value, name) => el("option", { value }, name);
fill(
  filters.elements.outcome,
  option("", "Any outcome"),
  [...OUTCOMES].sort(([, a], [, b]) => a.name.localeCompare(b.name)).map(([value, { name }]) => option(value, name)),
);

/** Gives a field a value. A list that no longer offers it goes back to its first choice. */
function choose(field, value) {
  field.value = value;
  if (field.selectedIndex === -1) field.selectedIndex = 0;
}

const offerWorkspaces = onChange((workspaces) => {
  const select = filters.elements.workspace;
  const chosen = select.value;
  fill(
    select,
    option("", "All workspaces"),
    workspaces.map(({ id, name }) => option(id, name)),
  );
  choose(select, chosen);
  if (select.value !== chosen) search();
});

/** Shows the history's search, ready for a name to be typed. */
export function showSearch() {
  showView("history");
  filters.elements.text.focus();
}

/** Shows the history with no filter but the one for failed commands. */
export function showFailed() {
  showView("history");
  for (const name of FILTERS) choose(filters.elements[name], name === "outcome" ? "command-failed" : "");
  search();
}

export function showHistory({ status, history }) {
  offerWorkspaces(status.workspaces.map(({ path, name }) => ({ id: path, name })));
  if (!pager) {
    const kept = JSON.parse(sessionStorage.getItem("filters")) ?? {};
    for (const name of FILTERS) choose(filters.elements[name], kept[name] ?? "");
    pager = new Pager(section, "history", FIRST_RECORDS, draw, { query: query() });
    findFiles(query());
  }
  followFiles(history);
  pager.follow(history);
}
