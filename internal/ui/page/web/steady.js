// A click must answer the prompt that the person aimed at. Buttons that have
// just appeared or moved may have slid under the pointer, so for a moment they do nothing.

const UNSTEADY_MS = 600;

const places = new WeakMap();

/** Marks the answer buttons that are not where they last were. */
export function noticeMoves() {
  for (const answers of document.querySelectorAll(".answers")) {
    const box = answers.getBoundingClientRect();
    const place = [box.left + scrollX, box.top + scrollY, box.width].map(Math.round).join();
    const last = places.get(answers);
    if (last?.place === place) continue;
    clearTimeout(last?.timer);
    answers.classList.add("unsteady");
    places.set(answers, { place, timer: setTimeout(() => answers.classList.remove("unsteady"), UNSTEADY_MS) });
  }
}

const resizes = new ResizeObserver(noticeMoves);
for (const element of document.querySelectorAll(".top, #problems, #night, #waiting")) resizes.observe(element);

/** Swallows clicks on a row of answers that begin or end while it is unsteady. */
export function guardClicks(answers) {
  let beganUnsteady = false;
  const isUnsteady = () => {
    noticeMoves();
    return answers.classList.contains("unsteady");
  };
  const swallow = (event) => {
    // A click made by a key has no detail. It goes to the focus, which no update moves to another prompt.
    if (event.detail === 0 || !(beganUnsteady || isUnsteady())) return;
    event.preventDefault();
    event.stopPropagation();
  };
  answers.addEventListener("pointerdown", () => (beganUnsteady = isUnsteady()));
  answers.addEventListener("click", swallow, { capture: true });
}

/** Swallows the second click of a double click: by then a switch has flipped, or another button lies there. */
export function ignoreDoubleClicks() {
  const swallow = (event) => {
    if (event.detail < 2 || !event.target.closest("button, .choice")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("click", swallow, { capture: true });
}
