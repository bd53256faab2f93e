// The three obligations of a proof, and a step on which one of them fails.

import { h, sign } from "../dom.js";
import { shortValue } from "../words.js";
import { lineName } from "./lines.js";
import { pointAt, pointName, wordsFor } from "./points.js";

const STATUSES = {
  holds: { mark: "✓", tone: "good", word: "yes" },
  fails: { mark: "✗", tone: "bad", word: "not yet" },
  unknown: { mark: "?", tone: "wait", word: "unknown" },
};

export function obligations(statuses, point, hasGoal) {
  const titles = { ...wordsFor(point).obligations, ...(hasGoal && { goal: "Gives the goal" }) };
  return h(
    "ol.lamps",
    { "aria-label": "Obligations" },
    Object.entries(titles).map(([name, title]) => {
      const { mark, tone, word } = STATUSES[statuses[name]];
      return h(`li.lamp.${tone}`, sign(mark), h("span", title), " ", h("strong", word));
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
export function failedStep({ obligation, before, before_loop: from, branches, after, line }, level, loop) {
  const stage = (title, content) => h("li", h("h4", title), content);
  const ending = wordsFor(pointAt(level, loop)).broken[obligation];
  return h(
    "ol.step",
    before
      ? stage(
          level.loops.length > 1 ? `Before: a made-up row (${pointName(level, from)})` : "Before: a made-up row",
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
      ? stage(ending, values(Object.entries(after), from === loop && before))
      : stage(line ? `Line ${lineName(line)} fails` : "The goal fails"),
  );
}
