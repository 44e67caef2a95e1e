// The Away switch, and the line that says what it does.

import { told } from "./dialog.js";
import { button, byId, fill, icon, onChange, setText } from "./dom.js";
import { send } from "./server.js";
import { switchButton } from "./switch.js";
import { timeElement } from "./words.js";

const toggle = switchButton((on) => send("away", { on }));
toggle.element.id = "away";
byId("away-title").before(icon("moon"));
byId("away-state").after(toggle.element);

const forHours = (hours) => button("button.small", `For ${hours} h`, () => told(send("away", { on: true, minutes: hours * 60 })));
fill(byId("away-times"), [2, 8].map(forHours));

export const showAway = onChange(({ on, until, line }) => {
  toggle.show(on, "Away");
  byId("away-title").closest("section").classList.toggle("on", on);
  fill(byId("away-state"), on ? "On" : "Off", on && until && [" until ", timeElement(until, "moment")]);
  setText(byId("away-line"), line);
});
