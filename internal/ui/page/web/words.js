// Numbers, times and YesMan's own terms, in words.

import { el, setText } from "./dom.js";
import TERMS from "./terms.js";

const KINDS = new Map([
  ["command", "Command"],
  ["file-read", "File read"],
  ["file-edit", "File edit"],
  ["url", "URL"],
  ["browser", "Browser action"],
  ["mcp", "MCP tool"],
  ["question", "Question"],
  ["plan", "Plan"],
  ["other", "Prompt"],
  ["message", "Message"],
  ["undo", "Undo"],
  ["run", "Run"],
  ["problem", "Problem"],
  ["quota", "Quota ran out"],
]);

export const kindName = (kind) => KINDS.get(kind) ?? kind;

export const OUTCOMES = new Map(Object.entries(TERMS.outcomes));

/** Names an agent. What has no agent's name comes from a release that knew only Antigravity. */
export const agentName = (name) => TERMS.agents[name || "antigravity"] ?? name;

/** Gives a term's name as it stands inside a sentence. */
export const lower = ({ name }) => name.charAt(0).toLowerCase() + name.slice(1);

export const count = (n, noun) => `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const joined = (...parts) => parts.filter(Boolean).join(" · ");

export function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return `${Math.max(0, Math.floor(seconds))} s`;
  if (hours < 1) return `${minutes} min`;
  if (hours < 24) return `${hours} h` + (minutes % 60 ? ` ${minutes % 60} min` : "");
  return `${Math.floor(hours / 24)} d` + (hours % 24 ? ` ${hours % 24} h` : "");
}

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DAY = new Intl.DateTimeFormat(undefined, { weekday: "short", month: "short", day: "numeric" });
const DAY_OF_YEAR = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const fullTime = (time) => FULL.format(new Date(time));

/** Names the local day of a time, for comparing. */
export const dayOf = (time) => new Date(time).toDateString();

function dayName(date) {
  const today = new Date();
  const near = { Today: 0, Yesterday: -1, Tomorrow: 1 };
  const name = Object.keys(near).find((name) => dayOf(new Date().setDate(today.getDate() + near[name])) === dayOf(date));
  return name ?? (date.getFullYear() === today.getFullYear() ? DAY : DAY_OF_YEAR).format(date);
}

/** Words a time by the clock, with its day unless that is today. */
function moment(date) {
  const day = dayName(date);
  if (day === "Today") return CLOCK.format(date);
  return day === "Yesterday" || day === "Tomorrow" ? `${CLOCK.format(date)} ${day.toLowerCase()}` : `${CLOCK.format(date)} on ${day}`;
}

const secondsSince = (date) => (Date.now() - date) / 1000;

const WORDINGS = {
  clock: (date) => CLOCK.format(date),
  day: dayName,
  moment,
  ago: (date) => (secondsSince(date) < 60 ? "just now" : `${duration(secondsSince(date))} ago`),
  span: (date) => duration(secondsSince(date)),
  reset: (date) => (secondsSince(date) > -60 ? "Due to reset" : `Resets in ${duration(-secondsSince(date))}`),
};

/** Makes an element that words a time, in one of the WORDINGS, and keeps it true. */
export function timeElement(time, wording) {
  return el("time", { datetime: time, "data-wording": wording, title: fullTime(time) }, WORDINGS[wording](new Date(time)));
}

setInterval(() => {
  for (const element of document.querySelectorAll("time:not([data-wording=clock])")) {
    setText(element, WORDINGS[element.dataset.wording](new Date(element.dateTime)));
  }
}, 15_000);
