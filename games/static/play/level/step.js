// The three obligations of a proof, and a step on which one of them fails.

import { h, sign } from "../dom.js";
import { shortValue } from "../words.js";
import { lineName } from "./lines.js";

const OBLIGATIONS = { entry: "True on entry", preserved: "Kept by each pass", goal: "Gives the goal" };
const STATUSES = {
  holds: { mark: "✓", tone: "good", word: "yes" },
  fails: { mark: "✗", tone: "bad", word: "not yet" },
  unknown: { mark: "?", tone: "wait", word: "unknown" },
};

export function obligations(statuses, hasGoal) {
  const names = Object.keys(OBLIGATIONS).filter((name) => hasGoal || name !== "goal");
  return h(
    "ol.lamps",
    { "aria-label": "Obligations" },
    names.map((name) => {
      const { mark, tone, word } = STATUSES[statuses[name]];
      return h(`li.lamp.${tone}`, sign(mark), h("span", OBLIGATIONS[name]), " ", h("strong", word));
    }),
  );
}

/** [name, value] pairs. Those that differ from `earlier` stand out. */
export const values = (pairs, earlier) =>
  h(
    "p.values",
    pairs.map(([name, value]) => [
      h(
        earlier && earlier[name] !== value ? "strong.value" : "span.value",
        { title: value },
        `${name} = ${shortValue(value)}`,
      ),
      " ",
    ]),
  );

export const inputs = (given) => values(given.map(({ name, value }) => [name, value]));

/** Before, the branches taken, and after. `loop` is the number of the loop that it is about. */
export function failedStep({ obligation, before, before_loop: from, branches, after, line }, loop) {
  const stage = (title, content) => h("li", h("h4", title), content);
  const ending = { entry: "On entry, it is false", preserved: "After one pass, it is false" }[obligation];
  return h(
    "ol.step",
    before
      ? stage(
          from === loop ? "Before: a made-up row" : `Before: a made-up row of loop ${from}`,
          values(Object.entries(before)),
        )
      : stage("The function starts"),
    branches.length > 0 &&
      stage(
        "Branches",
        h(
          "p.values",
          branches.map((each) => [h("span.tag.branch-tag", `line ${lineName(each.line)} → ${each.taken}`), " "]),
        ),
      ),
    after
      ? stage(ending, values(Object.entries(after), before))
      : stage(line ? `Line ${lineName(line)} fails` : "The goal fails"),
  );
}
