// The player's own assertions.

import * as api from "../api.js";
import { h } from "../dom.js";
import { session } from "../session.js";
import { badge, boardLink, clipped, date, gain, levelLink, number, standing, VERDICTS } from "../words.js";
import { filter, levelTitles, paged, usedFilter } from "./lists.js";

const OUTCOMES = {
  best: { mark: "★", tone: "good", name: "New best" },
  merged: { mark: "★", tone: "good", name: "Merged" },
  "no-gain": { mark: "≡", tone: "info", name: "No gain" },
};

const solutionEntry = (each) =>
  h(
    "li",
    badge(OUTCOMES[each.verdict] ?? standing(each)),
    h(
      "div",
      h("a", { href: boardLink(each.board) }, each.board),
      h("p.faint", each.best < each.best_before && `From ${number(each.best_before)} to ${number(each.best)} · `, date(each.created_at)),
    ),
    gain(each),
  );

export async function historyView({ query }) {
  const wanted = { verdict: query.get("verdict"), level: query.get("level") };
  const [titles, page, solutions] = await Promise.all([
    levelTitles(wanted.level),
    session.me ? api.get("assertions/", { ...wanted, limit: 50 }) : { results: [] },
    session.me && !wanted.verdict && !wanted.level ? api.get("solutions/", { limit: 20 }) : { results: [] },
  ]);
  const entry = (each) =>
    h(
      "li",
      badge(standing(each)),
      h(
        "div",
        h("code", clipped(each.text, 400)),
        h(
          "p.faint",
          h("a", { href: `${levelLink(each.level)}?assertion=${each.id}` }, titles.get(each.level) ?? each.level),
          each.loop > 1 && `, loop ${each.loop}`,
          ` · ${date(each.created_at)}`,
          each.replay_of && " · played again on a new version",
        ),
      ),
      gain(each),
    );
  const verdicts = Object.entries(VERDICTS)
    .filter(([key]) => key !== "invalid")
    .map(([key, { name }]) => [key, name]);
  const [list, sent] = [h("ol.card.entries"), h("ol.card.entries")];
  const content = h(
    "div.page",
    h(
      "header.page-head",
      h("h1", "Your history"),
      h(
        "div.filters",
        filter("Verdict", "verdict", [["", "Any"], ...verdicts], query),
        filter("Level", "level", [["", "All levels"], ...titles], query),
      ),
    ),
    page.results.length
      ? [list, paged(list, page, entry)]
      : h("p.empty", "No assertions here yet. ", h("a", { href: "#/" }, "Go and make one.")),
    solutions.results.length > 0 && [h("h2", "On boards"), sent, paged(sent, solutions, solutionEntry)],
  );
  return { title: "Your history", content, focus: usedFilter(content, query) };
}
