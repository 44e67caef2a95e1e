// One conversation of the history, and its records, as rows of a List.

import { badge, button, el, fill, hasFocus, onChange, setText } from "./dom.js";
import { List } from "./list.js";
import { OUTCOMES, fullTime, joined, kindName, sentence, timeElement } from "./words.js";

// A busy conversation starts with its newest records and its exceptions, so that it buries no other.
const NEWEST_SHOWN = 5;

export function conversationRow() {
  const summary = el("summary");
  const rows = el("div");
  const list = new List(rows, recordRow);
  const toggle = button("button.more", "", () => {
    showsAll = !showsAll;
    drawRecords();
  });
  const element = el("details.panel.conversation", { open: "" }, summary, rows, toggle);
  const drawSummary = onChange((about) => fill(summary, describeConversation(about)));
  let records = [];
  let showsAll = false;

  function drawRecords() {
    const notable = records.filter((record, i) => i < NEWEST_SHOWN || record.outcome !== "accepted" || record.byUser);
    list.show(showsAll ? records : notable);
    toggle.hidden = notable.length === records.length && !hasFocus(toggle);
    setText(toggle, showsAll ? "Show fewer" : `Show ${records.length - notable.length} more accepted`);
  }

  return {
    element,
    stay: () => hasFocus(element),
    update(conversation) {
      records = conversation.records;
      const { time, workspace } = records[0];
      const title = records.find((record) => record.title)?.title ?? "Untitled conversation";
      drawSummary({ time, tally: tally(records), ...(conversation.id ? { title, workspace } : { title: "Problems and quota" }) });
      drawRecords();
    },
  };
}

function tally(records) {
  const total = (outcome) => records.filter((record) => record.outcome === outcome).length;
  return joined(...["accepted", "held", "rejected", "failed"].map((outcome) => total(outcome) > 0 && `${total(outcome)} ${outcome}`));
}

function describeConversation({ title, workspace, tally, time }) {
  return [
    el("span.name", { title }, el("bdi.clip", {}, title), workspace && el("bdi.meta.clip", {}, workspace)),
    el("span.meta", {}, tally && `${tally} · `, timeElement(time, "day")),
  ];
}

function outcomeBadge({ outcome, kind, error }) {
  if (kind === "run" && error) return badge("bad", "Ended on an error");
  const { name, tone } = OUTCOMES.get(outcome) ?? { name: outcome, tone: "plain" };
  return badge(tone, name);
}

function recordRow(record) {
  const isProse = ["run", "problem", "quota", "question"].includes(record.kind);
  const summary = el(
    "summary",
    {},
    timeElement(record.time, "clock"),
    el("span.verdict", {}, outcomeBadge(record)),
    el(
      "span.what",
      {},
      el(
        "span.line.clip",
        {},
        record.kind !== "command" && el("span.meta", {}, `${kindName(record.kind)}: `),
        el(isProse ? "bdi" : "code.literal", {}, record.text),
      ),
      el("span.meta.clip", {}, joined(record.byUser && "By you", sentence(record.error || record.reason))),
    ),
  );
  const element = el("details.record", {}, summary);
  element.addEventListener("toggle", () => element.append(describeRecord(record)), { once: true });
  return { element, stay: () => hasFocus(element) };
}

function describeRecord({ time, cwd, byUser, rule, reason, error }) {
  const facts = [
    ["Time", fullTime(time)],
    ["Folder", cwd],
    ["Decided by", byUser ? "You" : "YesMan"],
    ["Rule", rule],
    ["Reason", reason !== error && reason],
    ["Error", error],
  ];
  return el("dl", {}, facts.filter(([, value]) => value).flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));
}
