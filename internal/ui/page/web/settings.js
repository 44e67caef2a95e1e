// The settings. Each control shows what is in force, and a change is saved at once.

import { told } from "./dialog.js";
import { button, byId, el, fill, literal, notice, onChange, setText } from "./dom.js";
import { EVERYDAY } from "./everyday.js";
import { List } from "./list.js";
import { Reader } from "./reader.js";
import { sendAsking } from "./release.js";
import { send } from "./server.js";
import { switchButton } from "./switch.js";
import { agentName, sentence, timeElement } from "./words.js";

const GROUPS = [
  ["general", "General"],
  ["agents", "Terminal agents", "Once connected, an agent gets the same guard, undo and notifications as Antigravity."],
  ["away", "While Away is on", "Its messages are sent in your name and use your quota."],
  ["undo", "Undo", "Checkpoints hold copies of your files, secrets too, in a folder that only you can read."],
  ["accept", "Also accept without asking", "YesMan accepts commands. Other prompts wait for you unless you switch them on."],
  ["start", "Always start paused", "For folders whose content you do not trust."],
  ["allowed", "Always allowed", "These exact commands pass the guard.", "None. “Always allow” on a held command adds one."],
  ["rules", "What the guard holds", "A command that a rule holds waits for you."],
];

let update;
const reader = new Reader("settings", draw);

/** Saves a change, and shows what is then in force even if that failed. */
const save = (route, request) => sendAsking(route, request, "Save and release").finally(() => reader.read());

const rowOf = (item, control) =>
  el("div.setting", { "data-id": item.id }, el("div", {}, el("p", {}, item.label), item.note && el("p.meta", {}, item.note)), control);

function switchRow(item) {
  const toggle = switchButton(item.flip);
  return { element: rowOf(item, toggle.element), update: ({ isOn, label }) => toggle.show(isOn, label) };
}

function listRow(item) {
  const select = el("select", { name: item.id, "aria-label": item.label });
  select.addEventListener("input", () => told(save("setting", { key: item.id, value: select.value })));
  // The file may have a value that the list does not offer.
  const offer = onChange((value) =>
    fill(
      select,
      Object.entries({ ...item.choices, [value]: item.choices[value] ?? value }).map(([value, name]) => el("option", { value }, name)),
    ),
  );
  return {
    element: rowOf(item, select),
    update({ value }) {
      offer(value);
      select.value = value;
    },
  };
}

function allowedRow({ id, command, workspace }) {
  const remove = button("button.small", "Remove", () => told(save("disallow", { id })));
  return { element: rowOf({ id, label: literal(command), note: workspace ? `In ${workspace}` : "In every workspace" }, remove) };
}

function agentRow({ id }) {
  const state = el("p.meta");
  const toDo = el("p.meta.toned.to-do", { "data-tone": "info", role: "status" });
  const toggle = switchButton(async (on) => setText(toDo, (await send("connect", { id, on })).note));
  const update = onChange(({ words, connected, last_seen }) => {
    fill(state, words, connected && last_seen && [" · last heard from ", timeElement(last_seen, "ago")]);
    toggle.show(connected, `Connect ${agentName(id)}`);
  });
  return { element: el("div.setting", { "data-id": id }, el("div", {}, el("p", {}, agentName(id)), state, toDo), toggle.element), update };
}

function createRow(item) {
  if ("connected" in item) return agentRow(item);
  if ("command" in item) return allowedRow(item);
  return item.choices ? listRow(item) : switchRow(item);
}

const lists = new Map(GROUPS.map(addGroup));

function addGroup([id, title, note, empty]) {
  const panel = el("div.panel", { "data-empty": empty });
  byId("setting-groups").append(el("div.group", { "data-id": id }, el("h3", {}, title), note && el("p.meta", {}, note), panel));
  return [id, new List(panel, createRow)];
}

function itemsOf({ values, rules, allowed, start_paused }) {
  const everyday = ({ key, on = "true", off = "false", ...words }) => {
    const { value } = values.find((setting) => setting.key === key);
    return { ...words, id: key, value, isOn: value === on, flip: (isOn) => save("setting", { key, value: isOn ? on : off }) };
  };
  const toggle = (route, id, label, note, isOn) => ({ id, label, note, isOn, flip: (on) => save(route, { id, on }) });
  const items = Object.fromEntries(Object.entries(EVERYDAY).map(([group, settings]) => [group, settings.map(everyday)]));
  for (const { path: id, name } of update.status.workspaces) {
    if (id in start_paused) items.start.push(toggle("start-paused", id, name, update.folders[id].path, start_paused[id]));
  }
  return { ...items, allowed, rules: rules.map(({ name, summary, on }) => toggle("rule", name, summary, name, on)) };
}

const showNotices = onChange(({ error, warnings }) => {
  fill(
    byId("settings-notices"),
    error && notice("bad", "warning", sentence(error)),
    warnings.map((text) => notice("warn", "warning", text)),
  );
  setText(byId("warning-count"), String(warnings.length));
  byId("warning-count").hidden = warnings.length === 0;
});

function draw(reply) {
  if (reply.error) return showNotices({ error: reply.error.message, warnings: [] });
  const guardIsOff = reply.guard_is_on ? [] : ["The guard is off (guard.enabled = false), so no rule below holds anything."];
  showNotices({ error: reply.unreadable, warnings: [...reply.warnings, ...guardIsOff] });
  fill(
    byId("settings-file"),
    "Changes are saved at once in ",
    literal(reply.file),
    ". The rest, and settings for one workspace, are edited there.",
  );
  byId("setting-groups").classList.toggle("unreadable", Boolean(reply.unreadable));
  for (const [id, items] of Object.entries(itemsOf(reply))) lists.get(id).show(items);
}

export function showSettings(latest) {
  update = latest;
  lists.get("agents").show(update.agents.map((agent) => ({ ...agent, id: agent.name })));
  reader.follow(JSON.stringify([update.settings, update.status.workspaces.map(({ path }) => path)]));
}
