// What is known of a loop: the machine's facts, and what players have proved.

import { h } from "../dom.js";
import { clipped, count, playerLink } from "../words.js";

const FACTS_IN_VIEW = 8;
// Facts that only tie an earlier value to a number, a variable or another earlier value.
const EARLIER = String.raw`(?:\\at|orig)\([^()]*\)`;
const ATOM = String.raw`(?:${EARLIER}|-?\w+)`;
const BOOKKEEPING = new RegExp(`^(?:${EARLIER} == .*|${ATOM} [<>=!]=? ${EARLIER}|${EARLIER} [<>!]=? ${ATOM})$`);

const list = (facts) =>
  h(
    "ul.facts",
    facts.map((text) => h("li", h("code", clipped(text, 400)))),
  );
const folded = (summary, facts) => facts.length > 0 && h("details", h("summary", summary), list(facts));

/** Equations say the most, and quantified and conditional facts and those about earlier values the least. */
const dullness = (fact) =>
  4 * fact.includes("\\at(") + 2 * /==>|\|\||\\forall|\\exists/.test(fact) + !fact.includes(" == ");

export function machineFacts(loop, level) {
  const title = h("h2", "The machine already knows");
  if (level.source_hidden) return [title, h("p.faint", "Its facts are hidden with the source.")];
  const bookkeeping = loop.facts.filter((fact) => BOOKKEEPING.test(fact));
  const facts = loop.facts.filter((fact) => !BOOKKEEPING.test(fact)).sort((a, b) => dullness(a) - dullness(b));
  const more = facts.slice(FACTS_IN_VIEW);
  return [
    title,
    facts.length ? list(facts.slice(0, FACTS_IN_VIEW)) : h("p.faint", "Nothing of interest."),
    folded(count(more.length, "more fact"), more),
    folded(`${count(bookkeeping.length, "fact")} about starting values`, bookkeeping),
  ];
}

export function crowdFacts(loop, level) {
  const title = level.practice
    ? "You have proved"
    : level.kind === "table"
      ? "The crowd has found"
      : "The crowd has proved";
  const entry = ({ text, player }) =>
    h("li", h("code", clipped(text, 400)), !level.practice && h("span.by", player ? playerLink(player) : "a player"));
  return [
    h("h2", title),
    loop.proved.length
      ? h("ul.proved", loop.proved.map(entry))
      : h("p.faint", level.practice ? "Nothing yet." : "Nothing yet. Be the first."),
  ];
}
