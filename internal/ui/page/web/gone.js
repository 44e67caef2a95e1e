// Why a card's item has left the list. It says only what is known: an item can leave without having been answered.

import { read } from "./server.js";
import { OUTCOMES, agentName, sentence } from "./words.js";

export const NO_LONGER_WAITING = "No longer waiting.";

export const isPrompt = ({ type }) => ["hold", "plan", "question"].includes(type);

/** Words what the status shows. */
export function whyGone(item, status) {
  const name = agentName(item.agent);
  if (name === agentName("antigravity") && status.servers === 0) return `${name} is out of reach, so this cannot be settled here.`;
  if (status.workspaces.some(({ path, state }) => path === item.workspace && state === "paused"))
    return isPrompt(item) ? `Its workspace is paused. This may still wait in ${name}.` : "Its workspace is paused.";
  return isPrompt(item) ? NO_LONGER_WAITING : "This no longer needs you.";
}

const DECIDERS = { user: " by you", yesman: " by YesMan" };

/** Resolves to what the history says became of a prompt, or to "" while it says nothing. */
export async function readFate(id) {
  const record = await read("fate", { id }).catch(() => null);
  if (!record) return "";
  const { outcome, by, reason } = record;
  const decider = outcome === "accepted" || outcome === "rejected" ? (DECIDERS[by] ?? "") : "";
  return `${NO_LONGER_WAITING} ${OUTCOMES.get(outcome)?.name ?? outcome}${decider}. ${sentence(reason)}`.trim();
}
