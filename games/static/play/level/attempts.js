// The player's assertions on a level.

import { button, h } from "../dom.js";
import { badge, clipped, gain, standing } from "../words.js";
import { whichPoint } from "./points.js";

export function attemptList(assertions, level, choose) {
  function entry(each) {
    const where = whichPoint(level, each.loop);
    const text = h("span.attempt-text", where && h("small.where", where), h("code", clipped(each.text, 120)));
    return h(
      "li",
      button(".attempt", () => choose(each), { "data-id": each.id }, badge(standing(each)), text, gain(each)),
    );
  }
  return [
    h("h2", "Your assertions"),
    assertions.length ? h("ul", assertions.map(entry)) : h("p.faint", "None yet. A wrong guess costs nothing."),
  ];
}
