// The paths to each obligation as a tree, and what a counterexample rests on.

import { h, sign } from "../dom.js";
import { clipped, count, shortValue } from "../words.js";
import { lineName } from "./lines.js";
import { wordsFor } from "./points.js";

const STATUSES = {
  holds: { mark: "✓", tone: "good", word: "closed" },
  fails: { mark: "✗", tone: "bad", word: "open" },
  unknown: { mark: "?", tone: "wait", word: "unknown" },
};
// Up to so many paths, the closed ones are unfolded too.
const FEW = 4;

function label({ line, text, taken, status, paths }) {
  const { mark, tone, word } = STATUSES[status];
  return h(
    `span.path.${tone}`,
    sign(mark),
    taken === null ? h("span", text) : h("code", text),
    " ",
    h("span.faint", "· ", line && `line ${lineName(line)}, `, word, paths > 1 && `, ${count(paths, "path")}`),
  );
}

function tree(ways, few) {
  const item = (way) =>
    way.ways.length
      ? h("details", { open: few || way.status !== "holds" }, h("summary", label(way)), tree(way.ways, few))
      : label(way);
  return h(
    "ul.paths",
    ways.map((way) => h("li", item(way))),
  );
}

/** `paths` has a list of trees for each obligation. Only those that are not closed start unfolded. */
export function pathTrees(paths, point) {
  const titles = { ...wordsFor(point).paths, goal: "Paths to the goal" };
  return Object.keys(titles)
    .filter((obligation) => paths?.[obligation]?.length)
    .map((obligation) => {
      const trees = paths[obligation];
      const total = trees.reduce((sum, each) => sum + each.paths, 0);
      const open = trees.some((each) => each.status !== "holds");
      return h(
        "details.path-tree",
        { open },
        h("summary", `${titles[obligation]}: ${total}`, !open && ", all closed"),
        tree(trees, total <= FEW),
      );
    });
}

export function cause(found) {
  if (!found) return null;
  const read = ({ array, index, length, value }) =>
    value === null
      ? h("strong.value", `index ${shortValue(index)} is outside ${array}, whose length is ${length}`)
      : h("span.value", `${array}[${index}] = ${shortValue(value)}`);
  const details = [
    ...found.instances.map(({ name, value }) => h("strong.value", `${name} = ${shortValue(value)}`)),
    ...found.reads.map(read),
  ];
  return h(
    "div.cause",
    h("p", "What breaks: ", h("code", clipped(found.broken, 400))),
    details.length > 0 &&
      h(
        "p.values",
        details.map((each) => [each, " "]),
      ),
  );
}
