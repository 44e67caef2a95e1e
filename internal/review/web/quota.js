import { badge, byId, el, fill, onChange, setText } from "./dom.js";
import { send } from "./server.js";
import { sentence, timeElement } from "./words.js";

function tone(remaining) {
  if (remaining < 0.2) return "bad";
  return remaining < 0.4 ? "warn" : "good";
}

function amount(remaining) {
  if (remaining === null) return badge("plain", "Unknown");
  if (remaining <= 0) return badge("bad", "Used up");
  return badge(tone(remaining), remaining < 0.01 ? "Under 1% left" : `${Math.round(remaining * 100)}% left`);
}

function row({ name, remaining, resets }) {
  return el(
    "li",
    {},
    el("p.name", {}, el("bdi", {}, name)),
    remaining !== null && el("progress", { value: remaining, "data-tone": tone(remaining), "aria-hidden": "true" }),
    el("p.meta", {}, amount(remaining), resets && timeElement(resets, "reset")),
  );
}

export const showQuota = onChange((quotas) => {
  fill(byId("quota"), quotas.map(row));
  byId("no-quota").hidden = quotas.length > 0;
  if (quotas.some((quota) => quota.remaining !== null)) setText(byId("quota-failure"), "");
});

const refresh = byId("refresh-quota");
refresh.addEventListener("click", async () => {
  if (refresh.getAttribute("aria-disabled") === "true") return;
  refresh.setAttribute("aria-disabled", true);
  setText(byId("quota-failure"), "");
  await send("quota").catch((error) => setText(byId("quota-failure"), sentence(error.message)));
  refresh.setAttribute("aria-disabled", false);
});
