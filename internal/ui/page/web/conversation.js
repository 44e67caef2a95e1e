// One conversation's day in the history, and its records, as rows of a List.

import { showChanges } from "./changes.js";
import { badge, button, el, fill, hasFocus, icon, onChange, setText } from "./dom.js";
import { List } from "./list.js";
import { exitBadge, hasFailed, outcomeOf, recordId, recordText, remark } from "./record.js";
import { OUTCOMES, agentName, fullTime, joined, timeElement } from "./words.js";

// A busy conversation starts with its newest records and its exceptions, so that it buries no other.
const NEWEST_SHOWN = 5;

const isNotable = (record, i) => i < NEWEST_SHOWN || record.outcome !== "accepted" || hasFailed(record) || remark(record) !== "";

/** readMore(n) reads n records further back. */
export function conversationRow(readMore) {
  const summary = el("summary");
  const rows = el("div");
  const list = new List(rows, recordRow);
  const toggle = button("button.more", "", () => {
    showsAll = !showsAll || total > records.length;
    if (showsAll && total > records.length) readMore(total - records.length);
    drawRecords();
  });
  const element = el("details.panel.conversation", { open: "" }, summary, rows, toggle);
  const drawSummary = onChange((about) => fill(summary, describeConversation(about)));
  let records = [];
  let total = 0;
  let showsAll = false;

  function drawRecords() {
    const shown = showsAll ? records : records.filter(isNotable);
    list.show(shown.map((record) => ({ id: recordId(record), record })));
    toggle.hidden = !showsAll && shown.length === total && !hasFocus(toggle);
    setText(toggle, shown.length === total ? "Show fewer" : `Show ${(total - shown.length).toLocaleString()} more`);
  }

  return {
    element,
    stay: () => hasFocus(element),
    update({ records: latest, workspace, counts }) {
      records = latest;
      total = Math.max(
        records.length,
        Object.values(counts).reduce((sum, n) => sum + n),
      );
      const title = records.find((record) => record.title)?.title ?? "Untitled conversation";
      drawSummary({
        counts,
        ...(records[0].conversation
          ? { title, workspace, agent: agentName(records.find((record) => record.agent)?.agent) }
          : { title: "Problems and quota" }),
      });
      drawRecords();
    },
  };
}

function describeConversation({ title, workspace, agent, counts }) {
  const figure = (outcome) => counts[outcome] > 0 && `${counts[outcome].toLocaleString()} ${OUTCOMES.get(outcome).name.toLowerCase()}`;
  return [
    icon("chevron"),
    el("span.name", { title }, el("bdi.clip", {}, title), workspace && el("bdi.meta.clip", {}, workspace)),
    el("span.meta.counts", {}, joined(agent, ...["accepted", "ran", "held", "rejected", "failed"].map(figure))),
  ];
}

function outcomeBadge(record) {
  const { name, tone } = outcomeOf(record);
  return badge(tone, name);
}

function recordRow() {
  const [summary, facts] = [el("summary"), el("dl")];
  const element = el("details.record", {}, summary, facts);
  let shown;
  const drawFacts = () => element.open && fill(facts, describeRecord(shown));
  element.addEventListener("toggle", drawFacts);
  const update = onChange(({ record }) => {
    shown = record;
    const what = el("span.what", {}, el("span.line.clip", {}, recordText(record)), el("span.meta.clip", {}, remark(record)));
    fill(summary, timeElement(record.time, "clock"), el("span", {}, outcomeBadge(record)), what, exitBadge(record));
    drawFacts();
  });
  return { element, update, stay: () => hasFocus(element) };
}

function decider({ by, outcome }) {
  if (by === "user") return "You";
  if (!by || by === "yesman") return "YesMan";
  return agentName(by) + (outcome === "ran" ? ", without asking" : "");
}

function describeRecord({ time, agent, cwd, by, outcome, rule, reason, error, exit_code, checkpoint, uncovered }) {
  const facts = [
    ["Time", fullTime(time)],
    ["Folder", cwd],
    ["Agent", agent && agentName(agent)],
    ["Decided by", decider({ by, outcome })],
    ["Rule", rule],
    ["Reason", reason !== error && reason],
    ["Error", error],
    ["Exit code", exit_code?.toString()],
    ["Not covered", uncovered],
    ["Checkpoint", checkpoint && button("button.small", "See what changed", () => showChanges({ checkpoint }))],
  ];
  return facts.filter(([, value]) => value).flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]);
}
