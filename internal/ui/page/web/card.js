import { answersFor } from "./answers.js";
import { describe } from "./describe.js";
import { toast } from "./dialog.js";
import { button, disable, el, fill, giveFocus, hasFocus, onChange, setText } from "./dom.js";
import { NO_LONGER_WAITING, readFate } from "./gone.js";
import { TROUBLES } from "./needs.js";
import { send } from "./server.js";
import { guardClicks } from "./steady.js";
import { sentence } from "./words.js";

const LINGER_MS = 3000;
const FATE_PATIENCE_MS = 20_000;
const ACCEPTED_BUT_NOT_SAVED = 500; // an HTTP status

/** One thing that needs the person, and its answers, as a row of a List. Once settled, it lingers with the outcome. */
export class Card {
  element = el("article.card", { tabindex: "-1" });

  #details = el("div.details");
  #replies = el("div");
  #answers = el("div.answers");
  #outcome = el("p.outcome", { role: "status" });
  #failure = el("p.failure", { role: "alert" });

  #item;
  #whyGone;
  #phase = "waiting"; // or sending, answered (from this page) or gone (in any other way)
  #goneAt;
  #closed = false;
  #isReading = false;

  /** whyGone(item) words why an item has left the list, and redraw draws the list again. */
  constructor(item, whyGone, redraw) {
    this.#item = item;
    this.#whyGone = whyGone;
    const close = button("button.small.quiet.close", "Close", () => {
      this.#closed = true;
      redraw();
    });
    fill(
      this.element,
      this.#details,
      this.#replies,
      el("div.foot", {}, this.#answers, el("div.verdict", {}, this.#outcome, close)),
      this.#failure,
    );
    this.element.dataset.id = item.id;
    guardClicks(this.#answers);
  }

  update(item) {
    // A prompt comes back when its workspace is resumed, or an answer did not take.
    const isBack = this.#goneAt !== undefined || item.since !== this.#item.since;
    if (isBack && this.#phase !== "sending") this.#enter("waiting");
    this.#item = item;
    this.#goneAt = undefined;
    this.#closed = false;
    this.#drawDetails(item);
    const { type, answerable, reject_only, allowable, danger, carries_reason, questions, can } = item;
    this.#drawAnswers({ type, answerable, reject_only, allowable, danger, carries_reason, questions, can: TROUBLES.includes(type) && can });
  }

  stay() {
    this.#goneAt ??= performance.now();
    if (this.#phase === "waiting") this.#enter("gone", this.#whyGone(this.#item), this.#failure.textContent);
    if (this.#closed) return false;
    this.#learnFate();
    const inUse = this.#phase === "gone" && (this.#isTypedIn() || hasFocus(this.element));
    const pointedAt = this.element.parentElement.matches(":hover");
    return (
      inUse || pointedAt || this.#failure.textContent !== "" || this.#phase === "sending" || performance.now() - this.#goneAt < LINGER_MS
    );
  }

  /** The record of an answer is written a moment after its prompt has gone. */
  async #learnFate() {
    const isUnknown = () => this.#outcome.textContent === NO_LONGER_WAITING;
    if (!isUnknown() || this.#isReading || performance.now() - this.#goneAt > FATE_PATIENCE_MS) return;
    this.#isReading = true;
    const fate = await readFate(this.#item.id);
    this.#isReading = false;
    if (fate && isUnknown()) setText(this.#outcome, fate);
  }

  #fields = () => [...this.element.querySelectorAll("input[type=text]")];

  #isTypedIn = () => this.#fields().some((field) => field.value !== "");

  #drawDetails = onChange((item) => {
    const { tone, name, children } = describe(item);
    fill(this.#details, children);
    this.element.dataset.tone = tone;
    this.element.setAttribute("aria-label", item.workspace_name ? `${name} in ${item.workspace_name}` : name);
  });

  #drawAnswers = onChange((shape) => {
    const typed = this.#fields().map((field) => field.value);
    if (hasFocus(this.#answers)) this.element.focus({ preventScroll: true });
    const { replies, buttons } = answersFor(shape, { item: () => this.#item, answer: this.#answer.bind(this) });
    fill(this.#replies, replies);
    fill(this.#answers, buttons);
    for (const [i, field] of this.#fields().entries()) {
      field.value = typed[i] ?? "";
      field.dispatchEvent(new Event("input"));
    }
  });

  async #answer(route, outcome, more) {
    if (this.#phase === "gone") toast("This no longer waits, so nothing was sent or saved.");
    if (this.#phase !== "waiting") return;
    // In a text field the shortcuts would be dead, and the buttons are about to be hidden.
    const control = hasFocus(this.element) && document.activeElement;
    if (control) giveFocus(this.element);
    this.#enter("sending", "Sending…");
    try {
      await send(route, { id: this.#item.target, ...more });
      this.#enter("answered", outcome);
    } catch (error) {
      if (route === "allow" && error.status === ACCEPTED_BUT_NOT_SAVED) this.#enter("answered", "Accepted.", sentence(error.message));
      else this.#enter("waiting", "", sentence(error.message));
      if (control && this.#phase === "waiting" && document.activeElement === this.element) giveFocus(control);
    }
  }

  #enter(phase, outcome = "", failure = "") {
    this.#phase = phase;
    this.element.classList.toggle("busy", phase !== "waiting");
    this.element.classList.toggle("settled", phase === "answered" || phase === "gone");
    this.element.classList.toggle("typed", phase === "gone" && this.#isTypedIn());
    setText(this.#outcome, outcome);
    setText(this.#failure, failure);
    for (const control of this.#answers.querySelectorAll("button")) disable(control, phase !== "waiting");
    for (const field of this.#fields()) field.readOnly = phase === "sending" || phase === "answered";
  }
}
