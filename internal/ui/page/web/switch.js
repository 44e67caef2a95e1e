import { told } from "./dialog.js";
import { button } from "./dom.js";

// Two taps this close are one double tap, which a touch screen does not report as a double click.
const DOUBLE_TAP_MS = 400;

/** Makes a switch that asks flip(on) for the other position. It shows what YesMan reports, never what was asked. */
export function switchButton(flip) {
  let lastTap = -Infinity;
  const element = button("button.switch", "", (event) => {
    if (event.detail > 0) {
      if (event.timeStamp - lastTap < DOUBLE_TAP_MS) return;
      lastTap = event.timeStamp;
    }
    told(flip(element.getAttribute("aria-checked") !== "true"));
  });
  element.setAttribute("role", "switch");
  return {
    element,
    show(on, label) {
      element.setAttribute("aria-checked", on);
      element.setAttribute("aria-label", label);
    },
  };
}
