// Hints, and the lessons that the tutorial's hints describe.
// In a hint, backticks hold code. Code that follows the word "type" is a step, which a click puts in the box.

import { button, h, sign, unseen } from "../dom.js";

const STEP = /\btype `([^`]+)`/gi;
const TAUGHT = /\bverdict is (\w+)/i;

const squeezed = (text) => text.replace(/\s+/g, "");
const tried = (step, assertions) =>
  assertions.some((each) => each.status === "scored" && squeezed(each.text) === squeezed(step));

/** A lesson of one step is also learnt by reaching its verdict some other way. */
export function learnt(level, assertions) {
  if (level.goal === "proved") return true;
  const steps = [...level.hint.matchAll(STEP)].map((match) => match[1]);
  const taught = level.hint.match(TAUGHT)?.[1];
  if (steps.length <= 1 && assertions.some((each) => each.verdict && each.verdict === taught)) return true;
  if (!steps.length) return !taught && assertions.some((each) => each.verdict);
  return steps.every((step) => tried(step, assertions));
}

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
