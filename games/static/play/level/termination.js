// Whether a loop ends: how that stands, and a pass that breaks a measure or a divergence.

import { h } from "../dom.js";
import { badge, clipped, playerLink, shortValue, TERMINATIONS } from "../words.js";
import { inputs, values } from "./step.js";

function answer({ status, text, player, witness }, level) {
  const finder = player ? playerLink(player) : "already known";
  return [
    h("p", status === "proved" ? "This loop always ends." : "This loop can run for ever."),
    text && h("ul.proved", h("li", h("code", clipped(text, 400)), !level.practice && h("span.by", finder))),
    witness && [
      h("p.faint", "A real run gets to:"),
      values(Object.entries(witness.state)),
      witness.inputs.length > 0 && [h("p.faint", "from these inputs:"), inputs(witness.inputs)],
    ],
  ];
}

export function terminationPanel(level, loop) {
  if (!loop.termination) return null;
  const others = level.loops.filter((each) => each !== loop && each.termination.status === "open");
  return [
    h("div.card-head", h("h2", "Does it end?"), badge(TERMINATIONS[level.termination])),
    loop.termination.status === "open"
      ? h(
          "p",
          ["Give something that every pass lowers, as in ", h("code", "decreases n - i"), ", "],
          ["or rows that the loop need never leave, as in ", h("code", "diverges x > 0"), "."],
        )
      : answer(loop.termination, level),
    others.length > 0 && h("p.faint", `Still open: ${others.map((each) => `loop ${each.number}`).join(", ")}.`),
  ];
}

/** A real pass has `state`, and one of the solver's has `before`. */
export function failedPass({ state, before = state, iteration, after, measure }) {
  const reading = (parts) => parts && h("p.measure", "The measure is ", h("strong", parts.map(shortValue).join(", ")));
  const stage = (title, ...content) => h("li", h("h4", title), content);
  return h(
    "ol.step",
    stage(
      state ? `Before pass ${iteration + 1} of a real run` : "Before: a made-up row",
      values(Object.entries(before)),
      reading(measure?.before),
    ),
    after
      ? stage("After that pass", values(Object.entries(after), before), reading(measure?.after))
      : stage("The pass does not come back to the loop’s head"),
  );
}
