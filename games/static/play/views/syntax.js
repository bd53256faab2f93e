// The level's syntax help, at an address of its own.

import { h } from "../dom.js";

export function syntaxView() {
  const [, ...parts] = document.getElementById("help").cloneNode(true).children;
  return {
    title: "Writing assertions",
    content: h("div.page", h("h1", "Writing assertions"), h("section.card.syntax", parts)),
  };
}
