// Building and updating elements. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

/** Makes an element from "tag.class.class". Empty children and false attributes are left out. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) element.setAttribute(name, value);
  }
  fill(element, ...children);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

/** Leaves equal text alone, which keeps a selection and spares a screen reader the repeat. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const badge = (tone, text) => el("span.badge", { "data-tone": tone }, text);

export function button(selector, label, onClick) {
  const element = el(selector, { type: "button" }, label);
  element.addEventListener("click", onClick);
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
