// Building elements. A string only ever becomes a text node, so nothing that a player or a level says can be markup.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, classes, parts) {
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(parts));
  return element;
}

/** `h("a.button", {href}, "Play")`. The attributes are optional, and absent children are left out. */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, parts);
}

export function svg(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

const drawnFrom = new WeakMap();

/** Fills the element only if `data` has changed, so that a refresh takes away no focus and closes nothing. */
export function redraw(element, data, draw) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(element) === key) return;
  drawnFrom.set(element, key);
  fill(element, draw());
}

export const button = (classes, onclick, ...parts) =>
  build(h(`button${classes}`, { type: "button", onclick }), [], parts);

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A sign for the eye, beside words that say the same. */
export const sign = (text) => h("span.sign", { "aria-hidden": "true" }, text);

export const unseen = (text) => h("span.unseen", text);
