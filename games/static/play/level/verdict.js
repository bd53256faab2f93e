// A verdict, explained.

import { h } from "../dom.js";
import { badge, clipped, count, number, standing, VERDICTS } from "../words.js";
import { cause, pathTrees } from "./paths.js";
import { factList } from "./knowledge.js";
import { pointAt, whichPoint, wordsFor } from "./points.js";
import { failedStep, obligations, values } from "./step.js";
import { failedPass } from "./termination.js";

function winnings({ impostors, points, beyond, bonus, termination }) {
  const prize = (amount, words) => h("li", h("strong", amount), " ", words);
  return (
    (impostors > 0 || points > 0) &&
    h(
      "ul.winnings",
      points > 0 && prize(`+${number(points)}`, points === 1 ? "point" : "points"),
      beyond > 0 && prize(number(beyond), "beyond machines"),
      impostors > 0 && prize(number(impostors), impostors === 1 ? "impostor caught" : "impostors caught"),
      bonus > 0 && prize(number(bonus), "bonus included"),
      termination > 0 && termination < points && prize(number(termination), "for termination"),
    )
  );
}

function reason({ reason: sentence, follows_from: grounds, review, kind }) {
  if (!grounds.length || review || kind === "decreases" || kind === "diverges") return h("p.reason", sentence);
  return [h("p.reason", "It follows from:"), factList(grounds)];
}

function evidence({ counterexample, loop, kind }, level) {
  if (counterexample && (kind === "decreases" || kind === "diverges"))
    return failedPass(counterexample, pointAt(level, loop));
  if (counterexample?.obligation) return failedStep(counterexample, level, loop);
  return (
    counterexample?.state && [
      values(Object.entries(counterexample.state)),
      h("p.faint", "That row has joined the table."),
    ]
  );
}

function particulars({ translations, detected_by: detectors }) {
  const notations = { English: translations.english, ACSL: translations.acsl, StormBound: translations.stormbound };
  return h(
    "details",
    h("summary", "Other notations and detectors"),
    h(
      "dl.particulars",
      Object.entries(notations).map(([name, text]) => text && [h("dt", name), h("dd", clipped(text, 2000))]),
      h("dt", "Detectors that imply it"),
      h("dd", detectors.join(", ") || "none"),
    ),
  );
}

function headline(assertion, level) {
  const verdict = standing(assertion);
  if (verdict === VERDICTS.unproved && level.kind === "table") return "Nothing breaks it, so an admin decides";
  const { step, falsified } = wordsFor(pointAt(level, assertion.loop));
  if (verdict === VERDICTS.false)
    return assertion.counterexample?.after === undefined ? falsified : `A real ${step[0]} breaks it`;
  if (verdict === VERDICTS.novel && !assertion.detected_by.length) return "Every machine missed that one";
  return verdict.headline;
}

export function verdictCard(assertion, level) {
  const verdict = standing(assertion);
  const point = pointAt(level, assertion.loop);
  const scored = assertion.status === "scored";
  return h(
    `div.verdict.${verdict.tone}${scored ? "" : ".judging"}`,
    h(
      "div.verdict-head",
      h("p", badge(verdict), " ", h("small.where", whichPoint(level, assertion.loop))),
      h("h2", headline(assertion, level)),
      h("code", clipped(assertion.text, 400)),
    ),
    scored &&
      h(
        "div.verdict-body",
        winnings(assertion),
        reason(assertion),
        assertion.obligations && obligations(assertion.obligations, point, level.goal !== "none"),
        evidence(assertion, level),
        cause(assertion.counterexample?.cause),
        pathTrees(assertion.counterexample?.paths, point),
        particulars(assertion),
      ),
  );
}

export function verdictInWords(assertion) {
  const beyond = assertion.beyond ? `, ${number(assertion.beyond)} of them beyond machines` : "";
  const points = assertion.points ? ` You earn ${count(assertion.points, "point")}${beyond}.` : "";
  return `${standing(assertion).name}. ${assertion.reason}${points}`;
}
