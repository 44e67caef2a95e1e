import { button, el, fill, hasFocus, onChange, setText } from "./dom.js";
import { describePrompt } from "./prompt.js";
import { send } from "./server.js";
import { guardClicks } from "./steady.js";
import { kindName, sentence } from "./words.js";

const LINGER_MS = 3000;
const ACCEPTED_BUT_NOT_SAVED = 500; // an HTTP status
const GONE = "No longer waiting: answered elsewhere, changed or paused.";

/** One waiting prompt and its answers, as a row of a List. Once settled, it lingers with the outcome. */
export class Card {
  element = el("article.card", { tabindex: "-1" });

  #id;
  #details = el("div.details");
  #accept = button("button.accept", "Accept", () => this.#answer("accept", "Accepted."));
  #allow = button("button.allow", "Accept and always allow here", () =>
    this.#answer("allow", "Accepted, and always allowed in this workspace."),
  );
  #reason = el("input.reason", { type: "text", maxlength: "2000", "aria-label": "Reason for rejecting" });
  #reject = el("button.reject", { type: "submit" }, "Reject");
  #form = el("form.answers", { autocomplete: "off" }, this.#accept, this.#allow, el("span.refusal", {}, this.#reason, this.#reject));
  #outcome = el("p.outcome", { role: "status" });

  #phase = "waiting"; // or sending, answered (from this page) or gone (in any other way)
  #since;
  #goneAt;
  #failed = false;
  #dismissed = false;

  constructor(prompt, redraw) {
    this.#id = prompt.id;
    const dismiss = button("button.small.dismiss", "Dismiss", () => {
      this.#dismissed = true;
      redraw();
    });
    fill(this.element, this.#details, this.#form, this.#outcome, dismiss);
    this.element.dataset.id = prompt.id;
    guardClicks(this.#form);
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#answer("reject", "Rejected.", { reason: this.#reason.value });
    });
  }

  update(prompt) {
    // A prompt comes back when its workspace is resumed, or an answer did not take.
    const isBack = this.#goneAt !== undefined || prompt.since !== this.#since;
    if (isBack && this.#phase !== "sending") this.#enter("waiting", "");
    this.#since = prompt.since;
    this.#goneAt = undefined;
    this.#dismissed = false;
    this.#draw(prompt);
  }

  stay() {
    this.#goneAt ??= performance.now();
    if (this.#phase === "waiting") {
      this.#enter("gone", this.#failed ? this.#outcome.textContent : GONE, this.#failed);
    }
    if (this.#dismissed) return false;
    const inUse = this.#phase === "gone" && (this.#reason.value !== "" || hasFocus(this.element));
    const pointedAt = this.element.parentElement.matches(":hover");
    return inUse || pointedAt || this.#failed || this.#phase === "sending" || performance.now() - this.#goneAt < LINGER_MS;
  }

  #draw = onChange((prompt) => {
    fill(this.#details, describePrompt(prompt));
    this.element.setAttribute("aria-label", `${kindName(prompt.kind)} in ${prompt.workspace}`);
    this.#form.hidden = !prompt.answerable;
    this.#allow.hidden = !prompt.allowable;
    this.#reason.placeholder = prompt.carriesReason ? "Tell the agent why (optional)" : "Note for the history (optional)";
  });

  async #answer(route, outcome, more) {
    if (this.#phase !== "waiting") return;
    this.#enter("sending", "Sending…");
    try {
      await send(route, { id: this.#id, ...more });
      this.#enter("answered", outcome);
    } catch (error) {
      this.#enter(error.status === ACCEPTED_BUT_NOT_SAVED ? "answered" : "waiting", sentence(error.message), true);
    }
  }

  #enter(phase, outcome, failed = false) {
    this.#phase = phase;
    this.#failed = failed;
    this.element.classList.toggle("settled", phase === "answered" || phase === "gone");
    this.#outcome.classList.toggle("failed", failed);
    setText(this.#outcome, outcome);
    // Not the disabled attribute, which would drop the focus.
    for (const control of [this.#accept, this.#allow, this.#reject]) control.setAttribute("aria-disabled", phase !== "waiting");
    this.#reason.readOnly = phase === "sending" || phase === "answered";
  }
}
