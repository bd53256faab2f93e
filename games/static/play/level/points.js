// The words for each kind of place that has rows: a loop's head, or a function's entry or exit.

const POINTS = {
  loop: {
    mark: "↻",
    question: () => "What is true in every row?",
    ending: "And does the loop end?",
    advice: "Each row is checked as you type. Click a column’s name to insert it.",
    clauses: [],
    endings: ["decreases", "diverges"],
    counter: "pass",
    step: ["pass", "passes"],
    obligations: { entry: "True on entry", preserved: "Kept by each pass" },
    broken: { entry: "On entry, it is false", preserved: "After one pass, it is false" },
    paths: { entry: "Paths on entry", preserved: "Paths of a pass" },
    falsified: "A real row breaks it",
  },
  entry: {
    mark: "↘",
    question: (callee) => `What is true at every call of ${callee}?`,
    ending: "And why does the recursion end?",
    advice: "Each row is one call. What you require is proved at every call, and the function may then rely on it.",
    clauses: ["requires"],
    endings: ["decreases"],
    counter: "depth",
    step: ["call", "calls"],
    obligations: { entry: "True when others call it", preserved: "True when it calls itself" },
    broken: { entry: "At the call, it is false", preserved: "At the next call, it is false" },
    paths: { entry: "Paths to others’ calls", preserved: "Paths to its own calls" },
    falsified: "A real call breaks it",
  },
  exit: {
    mark: "↖",
    question: (callee) => `What is true at every return of ${callee}?`,
    advice: "Each row is one return, with the values that were passed. Callers know only what is ensured.",
    clauses: ["ensures"],
    endings: [],
    counter: "return",
    step: ["return", "returns"],
    obligations: { entry: "True at each return" },
    broken: { entry: "At the return, it is false" },
    paths: { entry: "Paths to a return" },
    falsified: "A real return breaks it",
  },
};

/** An assertion from an earlier version may be at a point that is no more. */
export const wordsFor = (point) => POINTS[point?.kind ?? "loop"];

export const pointAt = (level, number) => level.loops.find((each) => each.number === number);

/** "loop 2", or "entry of f()". A loop that no run reaches has only its number. */
export const pointName = (level, number) => pointAt(level, number)?.name.replace(/^the /, "") || `loop ${number}`;

/** Null where the level has no other. */
export const whichPoint = (level, number) => (level.loops.length > 1 ? pointName(level, number) : null);

export function question(point) {
  const words = wordsFor(point);
  const asked = words.question(point.function ? `${point.function}()` : "the function");
  return point.termination?.status === "open" ? `${asked} ${words.ending}` : asked;
}
