// The buttons and fields of each type of card. The safe answer is the prominent one.

import { showChanges } from "./changes.js";
import { ask } from "./dialog.js";
import { button, disable, el, literal, setText } from "./dom.js";
import { sentence } from "./words.js";

const pair = (...controls) => el("span.pair", {}, ...controls);

function textField(selector, placeholder, label, onEnter) {
  const field = el(selector, { type: "text", maxlength: "2000", autocomplete: "off", placeholder, "aria-label": label });
  field.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && onEnter());
  return field;
}

function hold({ answerable, reject_only, allowable, danger, carries_reason }, card) {
  if (!answerable && !reject_only) return {};
  const reject = () => card.answer("reject", "Rejected.", { reason: reason.value });
  const reason = textField(
    "input.reason",
    carries_reason ? "Tell the agent why (optional)" : "Note for the history (optional)",
    "Reason for rejecting",
    reject,
  );
  if (!answerable) return { buttons: pair(button("button.reject", "Reject", reject), reason) };
  const accepts = (route, outcome) => async () => {
    if (reason.value.trim() === "" || (await confirmDropping(reason.value))) card.answer(route, outcome);
  };
  const accept = accepts("accept", "Accepted.");
  const allow = accepts("allow", "Accepted, and always allowed in this workspace.");
  if (!danger) {
    const accepting = pair(
      button("button.primary.accept", "Accept", accept),
      allowable && button("button.allow", "Always allow here", allow),
    );
    return { buttons: [accepting, pair(reason, button("button.reject", "Reject", reject))] };
  }
  const askToAllow = async () => (await confirmAllow(card.item())) && allow();
  const accepting = pair(
    allowable && button("button.quiet.allow", "Always allow…", askToAllow),
    button("button.accept", "Accept anyway", accept),
  );
  return { buttons: [pair(button("button.primary.danger.reject", "Reject", reject), reason), accepting] };
}

function confirmDropping(typed) {
  const body = el("p", {}, "Only a rejection carries what you typed, so “", el("bdi", {}, typed), "” would reach nobody.");
  return ask("Accept without your text?", body, "Accept without it");
}

function confirmAllow({ text, reason, workspace_name }) {
  return ask(
    "Always allow this command?",
    [
      el("div.subject", {}, el("pre.text", {}, literal(text))),
      el("p", {}, el("strong", {}, sentence(reason))),
      el(
        "p",
        {},
        "It runs now, and from then on without asking whenever an agent types exactly this in ",
        el("bdi", {}, workspace_name),
        ". You can remove it under Settings.",
      ),
    ],
    "Run it and always allow",
  );
}

/** Once a change is typed, the main button sends it, and no button drops it. */
function plan(_, card) {
  const isTyped = () => change.value.trim() !== "";
  const sendChange = () => card.answer("reject", "Sent to the agent.", { reason: change.value });
  const change = textField("input.reason", "Or say what to change", "What to change in the plan", () => isTyped() && sendChange());
  const proceed = button("button.primary.accept", "Proceed", () => (isTyped() ? sendChange() : card.answer("accept", "Told to proceed.")));
  const refuse = button("button.reject", "Dismiss", () => isTyped() || card.answer("reject", "Dismissed."));
  change.addEventListener("input", () => {
    setText(proceed, isTyped() ? "Send the change" : "Proceed");
    disable(refuse, isTyped());
  });
  return { buttons: [pair(proceed), pair(change, refuse)] };
}

/** Makes the fields of one question. Options and own words exclude each other. */
function replyFields({ text, options, multiple }, name, submit) {
  const boxes = (options ?? []).map(() => el("input", { type: multiple ? "checkbox" : "radio", name }));
  const own = textField("input.own", boxes.length > 0 ? "Or in your own words" : "Your answer", "Your own answer", submit);
  own.addEventListener("input", () => boxes.forEach((box) => (box.checked = false)));
  for (const box of boxes) box.addEventListener("input", () => (own.value = ""));
  const choices = boxes.map((box, i) => el("label.choice", {}, box, el("bdi", {}, options[i])));
  return {
    element: el("fieldset.replies", {}, el("legend.why", {}, el("bdi", {}, text)), choices, own),
    own,
    reply: () => ({ options: boxes.flatMap((box, i) => (box.checked ? [i + 1] : [])), text: own.value.trim() }),
  };
}

function question({ questions }, card) {
  const submit = () => {
    const replies = fields.map((field) => field.reply());
    const open = replies.findIndex(({ options, text }) => options.length === 0 && text === "");
    if (open < 0) return card.answer("answer", "Answered.", { replies });
    const { own } = fields[open];
    own.setCustomValidity("Choose an option, or write an answer.");
    own.reportValidity();
    own.closest("fieldset").addEventListener("input", () => own.setCustomValidity(""), { once: true });
  };
  const fields = questions.map((question, i) => replyFields(question, `${card.item().id}-${i}`, submit));
  return { replies: fields.map((field) => field.element), buttons: pair(button("button.primary.accept", "Answer", submit)) };
}

const dismiss = (card) => button("button.dismiss", "Dismiss", () => card.answer("dismiss", "Dismissed."));

function unguarded(_, card) {
  const review = () => {
    // A command that was noticed while it still ran has no checkpoint in its record.
    const { checkpoint, workspace, run_id } = card.item();
    showChanges(checkpoint ? { checkpoint } : { workspace, run_id, run: true, onlyRun: true });
  };
  return { buttons: pair(button("button.primary", "See what changed", review), dismiss(card)) };
}

const ANSWERS = {
  hold,
  plan,
  question,
  stalled: ({ can }, card) => ({ buttons: can.stop && pair(button("button.stop", "Stop the run", () => card.answer("stop", "Stopped."))) }),
  dead: ({ can }, card) => ({
    buttons: pair(
      can.send && button("button.primary.continue", "Continue", () => card.answer("continue", "Told to continue.")),
      dismiss(card),
    ),
  }),
  unguarded,
  unasked: (_, card) => ({ buttons: pair(dismiss(card)) }),
};

/** Returns a card's buttons and, for a question, its fields. card has item() and answer(route, outcome, more). */
export const answersFor = (shape, card) => ANSWERS[shape.type](shape, card);
