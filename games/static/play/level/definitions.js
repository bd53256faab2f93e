// The file's own predicates and logic functions, which an assertion may use.

import { button, h } from "../dom.js";

export function definitionsPanel({ definitions }, insert) {
  const entry = ({ name, usage, text }) =>
    h(
      "details",
      h("summary", h("code", usage)),
      h("pre", { tabindex: 0 }, text),
      button(".link", () => insert(name), `Put ${name} in the box`),
    );
  return [
    h("h2", "Words from the file"),
    h("p.faint", "Your assertions may use these. Click one for its definition."),
    definitions.map(entry),
    definitions.some(({ usage }) => usage.includes("{")) &&
      h("p.faint", "In the braces, name states: Pre, LoopEntry or Here."),
  ];
}
