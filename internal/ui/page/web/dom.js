// Building and updating elements. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

/** Makes an element from "tag.class.class". Empty children and false or missing attributes are left out. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  fill(element, ...children);
  return element;
}

/** Replaces an element's children. If one of them had the focus, its like gets it, or else the element. */
export function fill(element, ...children) {
  const focused = document.activeElement;
  const hadFocus = focused !== element && element.contains(focused);
  const likes = () => [...element.getElementsByTagName(focused.tagName)].filter((other) => other.className === focused.className);
  const index = hadFocus ? likes().indexOf(focused) : -1;
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  if (hadFocus) giveFocus(likes()[index] ?? element);
}

/** Moves the focus without scrolling, also to an element that Tab passes over. */
export function giveFocus(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** Leaves equal text alone, which keeps a selection and spares a screen reader the repeat. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const badge = (tone, text) => el("span.badge", { "data-tone": tone }, text);

export function button(selector, label, onClick) {
  const element = el(selector, { type: "button" }, label);
  element.addEventListener("click", (event) => isDisabled(element) || onClick(event));
  return element;
}

export const hasFocus = (element) => element.contains(document.activeElement);

/** Wraps draw so that it runs only when its argument differs from the last. */
export function onChange(draw) {
  let last;
  return (value) => {
    const text = JSON.stringify(value);
    if (text === last) return;
    last = text;
    draw(value);
  };
}

export const icon = (name) => byId("icons").content.querySelector(`[data-name=${name}]`).cloneNode(true);

/** Makes a round mark that stands for a state, which label names. */
export const sign = (tone, name, label) =>
  el("span.sign", { "data-tone": tone, role: "img", "aria-label": label, title: label }, icon(name));

export const toned = (tone, ...children) => el("span.toned", { "data-tone": tone }, ...children);

export const notice = (tone, name, ...children) => el("div.notice", { "data-tone": tone }, icon(name), el("p", {}, ...children));

export const literal = (text) => el("code.literal", {}, text);

/** Puts a separator between the parts that are not empty. */
export const separated = (separator, ...parts) => parts.filter(Boolean).flatMap((part, i) => (i === 0 ? [part] : [separator, part]));

/** Marks a control as out of use. The disabled attribute would drop the focus. */
export const disable = (control, disabled) => control.setAttribute("aria-disabled", disabled);

export const isDisabled = (control) => control.getAttribute("aria-disabled") === "true";
