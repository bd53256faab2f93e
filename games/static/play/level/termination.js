// Whether a loop ends: how that stands, and a pass that breaks a measure or a divergence.

import { h } from "../dom.js";
import { badge, clipped, playerLink, shortValue, TERMINATIONS } from "../words.js";
import { proofButton } from "./goal.js";
import { pointName } from "./points.js";
import { inputs, values } from "./step.js";

const ASKING = {
  loop: () => [
    ["Give something that every pass lowers, as in ", h("code", "decreases n - i"), ", "],
    ["or rows that the loop need never leave, as in ", h("code", "diverges x > 0"), "."],
  ],
  entry: () => [
    "Give something that every recursive call lowers, from 0 or more, as in ",
    h("code", "decreases n"),
    ".",
  ],
};

function answer({ kind, termination: { status, text, player, witness } }, level) {
  const finder = player ? playerLink(player) : "already known";
  const subject = kind === "loop" ? "This loop" : "This recursion";
  return [
    h("p", subject, status === "proved" ? " always ends." : " can run for ever."),
    text && h("ul.proved", h("li", h("code", clipped(text, 400)), !level.practice && h("span.by", finder))),
    witness && [
      h("p.faint", "A real run gets to:"),
      values(Object.entries(witness.state)),
      witness.inputs.length > 0 && [h("p.faint", "from these inputs:"), inputs(witness.inputs)],
    ],
  ];
}

export function terminationPanel(level, loop) {
  const others = level.loops.filter((each) => each !== loop && each.termination?.status === "open");
  const isOpen = level.termination === "open" && !level.retired;
  return [
    h("div.card-head", h("h2", "Does it end?"), badge(TERMINATIONS[level.termination])),
    loop.termination &&
      (loop.termination.status === "open" ? isOpen && h("p", ASKING[loop.kind]()) : answer(loop, level)),
    isOpen &&
      others.length > 0 &&
      h("p.faint", `Still open: ${others.map((each) => pointName(level, each.number)).join(", ")}.`),
    level.goal === "none" && proofButton(level),
  ];
}

/** A real pass has `state`, and one of the solver's has `before`. */
export function failedPass({ state, before = state, iteration, after, measure }, point) {
  const [real, next] =
    point.kind === "loop" ? [`Before pass ${iteration + 1}`, "After that pass"] : ["A call", "The call that it makes"];
  const reading = (parts) => parts && h("p.measure", "The measure is ", h("strong", parts.map(shortValue).join(", ")));
  const stage = (title, ...content) => h("li", h("h4", title), content);
  return h(
    "ol.step",
    stage(
      state ? `${real} of a real run` : "Before: a made-up row",
      values(Object.entries(before)),
      reading(measure?.before),
    ),
    after
      ? stage(next, values(Object.entries(after), before), reading(measure?.after))
      : stage("The pass does not come back to the loop’s head"),
  );
}
