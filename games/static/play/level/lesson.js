// Hints, and the steps of the tutorial's lessons.
// In a hint, backticks hold code. Code that follows the word "type" is a step, which a click puts in the box.

import { button, h, sign, unseen } from "../dom.js";

// An assertion is stored without the `2:` or `f:` that aimed it.
const squeezed = (text) => text.replace(/\s+/g, "").replace(/^\w+(?:\(\))?:(?!:)/, "");
const tried = (step, assertions) =>
  assertions.some((each) => each.status === "scored" && squeezed(each.text) === squeezed(step));

export function hintText(level, assertions, offer) {
  const pieces = level.hint.split(/`([^`]+)`/);
  return h(
    "p",
    pieces.map((piece, index) => {
      if (index % 2 === 0) return piece;
      if (!/\btype $/i.test(pieces[index - 1])) return h("code", piece);
      const done = tried(piece, assertions) && [sign("✓"), unseen("tried: ")];
      return button(".suggestion", () => offer(piece), { title: "Put it in the box" }, done, piece);
    }),
  );
}
