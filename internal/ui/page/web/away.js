// The Away switch, and the line that says what it does.

import { told } from "./dialog.js";
import { button, byId, fill, icon, onChange, setText } from "./dom.js";
import { sendAsking } from "./release.js";
import { switchButton } from "./switch.js";
import { timeElement } from "./words.js";

const switchAway = (request) => sendAsking("away", request, "Switch Away on");

const toggle = switchButton((on) => switchAway({ on }));
toggle.element.id = "away";
byId("away-title").before(icon("moon"));
byId("away-state").after(toggle.element);

const forHours = (hours) => button("button.small", `For ${hours} h`, () => told(switchAway({ on: true, minutes: hours * 60 })));
fill(byId("away-times"), [2, 8].map(forHours));

/** Asks what a click on the menu could not. It switches nothing by itself, since an address must not. */
export const askAboutAway = () => told(switchAway({ on: true, ask: true }));

export const showAway = onChange(({ on, until, line }) => {
  toggle.show(on, "Away");
  byId("away-title").closest("section").classList.toggle("on", on);
  fill(byId("away-state"), on ? "On" : "Off", on && until && [" until ", timeElement(until, "moment")]);
  setText(byId("away-line"), line);
});
