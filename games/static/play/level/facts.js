// Which of the machine's facts are worth a player's first look, and how they read best.

import { clipped } from "../words.js";

const [IN_VIEW, MOST_ALIKE] = [6, 3];
const LONGEST_READABLE = 110;
const EARLIER = String.raw`(?:\\at|orig)\([^()]*\)`;
const ATOM = String.raw`(?:${EARLIER}|-?\w+)`;
// Facts that only tie an earlier value to a number, a variable or another earlier value.
const BOOKKEEPING = new RegExp(`^(?:${EARLIER} == .*|${ATOM} [<>=!]=? ${EARLIER}|${EARLIER} [<>!]=? ${ATOM})$`);
// What only the prover needs: that a term has a value, or the limit of a C type.
const PLUMBING = /defined\(|\d{10}/;
const ORDER = /^(-?[\w.]+(?:\(\w+\))?) ([<>])(=?) (-?[\w.]+(?:\(\w+\))?)$/;
const NUMBER = /^-?\d+$/;

/** The same assertion as a person would type it. */
export const readable = (fact) =>
  clipped(
    fact
      .replace(/(\\forall|\\exists) integer /g, "$1 ")
      .replace(/(?<=; (?:[^;&|=]|[<>]=)*?)(<=? (\w+)) && \2 (?=<)/g, "$1 "),
    400,
  );

/** An order between two terms as `low + gap <= high`, where a number is part of the gap. Any other fact is its own. */
function asBound(fact) {
  const [, left, sign, orEqual, right] = fact.match(ORDER) ?? [];
  if (!sign) return { between: fact, gap: 0n };
  const [low, high] = sign === "<" ? [left, right] : [right, left];
  const [name, value] = [(term) => (NUMBER.test(term) ? "" : term), (term) => (NUMBER.test(term) ? BigInt(term) : 0n)];
  return { between: `${name(low)} <= ${name(high)}`, gap: value(low) - value(high) + (orEqual ? 0n : 1n) };
}

/** Of `0 <= n`, `n >= 0` and `n > 0`, the last says all. */
function strongest(facts) {
  const kept = new Map();
  for (const fact of facts) {
    const { between, gap } = asBound(fact);
    if (!kept.has(between) || gap > kept.get(between).gap) kept.set(between, { fact, gap });
  }
  return [...kept.values()].map(({ fact }) => fact);
}

/** Equations say the most, then what holds of every element, orders, bounds by a number, and conditional facts. */
function form(fact) {
  if (fact.startsWith("\\forall")) return 1;
  if (/==>|\|\||\\exists/.test(fact)) return 4;
  if (fact.includes(" == ")) return 0;
  return fact.match(ORDER)?.some((term) => NUMBER.test(term)) ? 3 : 2;
}

/** Whatever its form, a fact says little if it names nothing that changes. */
function dullness(fact, changing) {
  const names = fact.replaceAll(new RegExp(EARLIER, "g"), "").match(/\\?[a-z_][\w.]*/gi) ?? [];
  const moves = names.some((name) => changing.includes(name));
  return form(fact) + 2.5 * fact.includes("\\at(") + 5 * !moves + fact.length / 100;
}

/** The few to show, the rest that can be read, and those that only the prover needs. */
export function sortedFacts({ facts, columns, rows }) {
  const changes = (name, row, last) => row.run === last?.run && row.values[name] !== last.values[name];
  const changing = columns.filter((name) => rows.some((row, index) => changes(name, row, rows[index - 1])));
  const isTechnical = (fact) =>
    BOOKKEEPING.test(fact) || PLUMBING.test(fact) || readable(fact).length > LONGEST_READABLE;
  const plain = strongest(facts.filter((fact) => !isTechnical(fact)));
  plain.sort((a, b) => dullness(a, changing) - dullness(b, changing));
  const alike = Map.groupBy(plain, form);
  const first = plain
    .filter((fact) => plain.length <= IN_VIEW || alike.get(form(fact)).indexOf(fact) < MOST_ALIKE)
    .slice(0, IN_VIEW);
  return { first, more: plain.filter((fact) => !first.includes(fact)), technical: facts.filter(isTechnical) };
}
