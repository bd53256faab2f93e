// The leaders, and the places around the player.

import * as api from "../api.js";
import { h } from "../dom.js";
import { session } from "../session.js";
import { number, playerLink } from "../words.js";
import { filter, levelTitles, paged, usedFilter } from "./lists.js";

const LEADERS = 10;

function entry({ rank, name, points }) {
  const own = name === session.me?.name;
  return h(
    own ? "tr.own" : "tr",
    h("td", h(rank <= 3 ? `span.place.place-${rank}` : "span.place", rank)),
    h("th", { scope: "row" }, playerLink(name), own && h("span.tag.loop-tag", "you")),
    h("td.points", number(points)),
  );
}

const table = (caption, body) =>
  h(
    "section.card.ranking",
    h(
      "table",
      h("caption", caption),
      h(
        "thead",
        h(
          "tr",
          ["Rank", "Player", "Points"].map((name) => h("th", { scope: "col" }, name)),
        ),
      ),
      body,
    ),
  );

export async function leaderboardView({ query }) {
  const { me } = session;
  const scope = { season: query.get("season"), level: query.get("level") };
  const [titles, seasons, leaders, around] = await Promise.all([
    levelTitles(),
    api.getAll("seasons/"),
    api.get("leaderboard/", { ...scope, limit: LEADERS }),
    me ? api.get("leaderboard/", { ...scope, around: me.name, limit: 7 }) : { results: [] },
    // Others may have overtaken the player since the masthead was drawn.
    me && session.refresh(),
  ]);
  const own = around.results.find((each) => each.name === me.name);
  const body = h("tbody");
  const seasonChoices = seasons.map(({ slug, name, current }) => [slug, current ? `${name} (now)` : name]);
  const content = h(
    "div.page",
    h(
      "header.page-head",
      h("h1", "Leaderboard"),
      h(
        "div.filters",
        seasons.length > 0 && filter("Season", "season", [["", "All time"], ...seasonChoices], query),
        filter("Level", "level", [["", "All levels"], ...titles], query),
      ),
    ),
    me &&
      !own &&
      leaders.results.length > 0 &&
      h(
        "p.faint",
        me.hidden
          ? "Your name is hidden from public lists."
          : "You have no points here yet. One novel assertion puts you on the board.",
      ),
    own?.rank > LEADERS && table("Around you", h("tbody", around.results.map(entry))),
    leaders.results.length
      ? [table("The leaders", body), paged(body, leaders, entry)]
      : h("p.empty", "Nobody has scored here yet. ", h("a", { href: "#/" }, "Be the first.")),
  );
  return { title: "Leaderboard", content, focus: usedFilter(content, query) };
}
