// A switch can let go of what waits. YesMan then changes nothing, and names it, until the person has agreed.

import { ask } from "./dialog.js";
import { el, literal } from "./dom.js";
import { send } from "./server.js";
import { agentName, count, joined, kindName, sentence } from "./words.js";

const DEEDS = { plan: "The agent will be told to proceed", question: "The agent will decide" };

function describe({ kind, text, reason, workspace_name, agent }) {
  return el(
    "div.released",
    {},
    el(
      "p",
      {},
      el("strong", {}, DEEDS[kind] ?? "Will be accepted"),
      el("bdi.meta", {}, ` · ${joined(kindName(kind), workspace_name, agentName(agent))}`),
    ),
    el("div.subject", {}, el("pre.text", {}, literal(text))),
    !DEEDS[kind] && el("p.meta", {}, sentence(reason)),
  );
}

function confirmRelease(releases, agreement) {
  if (releases.length === 0) return ask(`${agreement}?`, el("p", {}, "Nothing that waits now would be released."), agreement);
  const intro = el("p", {}, "With this change, the following goes ahead at once. To keep it back, cancel and settle it first.");
  return ask(`Release ${count(releases.length, "waiting prompt")}?`, [intro, releases.map(describe)], agreement);
}

/** Sends a change. If it would release something, that is shown first, and agreement labels the button that goes on. */
export async function sendAsking(route, request, agreement) {
  let reply = await send(route, request);
  // More may have come to wait while the person was reading.
  while (reply.releases) {
    const { releases } = reply;
    if (!(await confirmRelease(releases, agreement))) return;
    reply = await send(route, { ...request, ask: undefined, agreed: releases.map(({ id }) => id) });
  }
}
