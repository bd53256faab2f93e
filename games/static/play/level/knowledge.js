// What is known of a loop: the machine's facts, and what players have proved.

import { h } from "../dom.js";
import { session } from "../session.js";
import { count, playerLink } from "../words.js";
import { readable, sortedFacts } from "./facts.js";

export const factList = (facts) =>
  h(
    "ul.facts",
    facts.map((text) => h("li", h("code", readable(text)))),
  );

const folded = (summary, facts) => facts.length > 0 && h("details", h("summary", summary), factList(facts));

export function machineFacts(loop, level) {
  const title = h("h2", "The machine already knows");
  if (level.source_hidden) return [title, h("p.faint", "Its facts are hidden with the source.")];
  const { first, more, technical } = sortedFacts(loop);
  return [
    title,
    first.length ? factList(first) : h("p.faint", "Nothing of interest."),
    folded(count(more.length, "more fact"), more),
    folded(`${count(technical.length, "technical fact")}, such as starting values`, technical),
  ];
}

export function crowdFacts(loop, level) {
  const alone = level.practice || session.cohort?.pools === "own";
  const title = alone ? "You have proved" : level.kind === "table" ? "The crowd has found" : "The crowd has proved";
  const entry = ({ text, player }) =>
    h("li", h("code", readable(text)), !alone && h("span.by", player ? playerLink(player) : "a player"));
  return [
    h("h2", title),
    loop.proved.length
      ? h("ul.proved", loop.proved.map(entry))
      : h(
          "p.faint",
          loop.termination?.player ? "Nothing else yet." : "Nothing yet.",
          !alone && level.points_left > 0 && " Be the first.",
        ),
  ];
}
