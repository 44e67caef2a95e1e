import { byId, disable, el, fill, isDisabled, onChange, setText, toned } from "./dom.js";
import { send } from "./server.js";
import { sentence, timeElement } from "./words.js";

function tone(remaining) {
  if (remaining < 0.2) return "bad";
  return remaining < 0.4 ? "warn" : "good";
}

function amount(remaining) {
  if (remaining === null) return toned("plain", "Unknown");
  if (remaining <= 0) return toned("bad", "Used up");
  return toned(tone(remaining), remaining < 0.01 ? "Under 1% left" : `${Math.floor(remaining * 100 + 1e-6)}% left`);
}

function row({ name, remaining, resets }) {
  return el(
    "li",
    {},
    el("p", {}, el("bdi", {}, name), el("span.amount", {}, amount(remaining))),
    remaining !== null && el("progress", { value: remaining, "data-tone": tone(remaining), "aria-hidden": "true" }),
    resets && el("span.meta", {}, timeElement(resets, "reset")),
  );
}

export const showQuota = onChange((quotas) => {
  fill(byId("quota"), quotas.map(row));
  byId("no-quota").hidden = quotas.length > 0;
  if (quotas.some((quota) => quota.remaining !== null)) setText(byId("quota-failure"), "");
});

const refresh = byId("refresh-quota");
refresh.addEventListener("click", async () => {
  if (isDisabled(refresh)) return;
  disable(refresh, true);
  setText(byId("quota-failure"), "");
  await send("quota").catch((error) => setText(byId("quota-failure"), sentence(error.message)));
  disable(refresh, false);
});

/** Only Antigravity tells its quota, so there is none to offer while terminal agents work alone. */
export function offerQuota({ serving, servers, quota }) {
  refresh.closest("section").hidden = serving && servers === 0 && quota.length === 0;
}
