// A click must answer the prompt that the person aimed at. Buttons that have
// just appeared or moved may have slid under the pointer, so for a moment they do nothing.

const UNSTEADY_MS = 600;

const places = new WeakMap();

/** Marks the answer buttons that are not where they last were. */
export function noticeMoves() {
  for (const form of document.querySelectorAll(".answers")) {
    const box = form.getBoundingClientRect();
    const place = [box.left + scrollX, box.top + scrollY, box.width].map(Math.round).join();
    const last = places.get(form);
    if (last?.place === place) continue;
    clearTimeout(last?.timer);
    form.classList.add("unsteady");
    places.set(form, { place, timer: setTimeout(() => form.classList.remove("unsteady"), UNSTEADY_MS) });
  }
}

const resizes = new ResizeObserver(noticeMoves);
for (const element of document.querySelectorAll(".top, #alerts, #waiting")) resizes.observe(element);

/** Swallows clicks on form's buttons that begin or end while it is unsteady. */
export function guardClicks(form) {
  let beganUnsteady = false;
  const isUnsteady = () => {
    noticeMoves();
    return form.classList.contains("unsteady");
  };
  const swallow = (event) => {
    // A click made by a key has no detail. It goes to the focus, which no update moves to another prompt.
    if (event.detail === 0 || !(beganUnsteady || isUnsteady())) return;
    event.preventDefault();
    event.stopPropagation();
  };
  form.addEventListener("pointerdown", () => (beganUnsteady = isUnsteady()));
  form.addEventListener("click", swallow, { capture: true });
}
