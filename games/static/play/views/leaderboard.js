// The leaders, and the places around the player.

import * as api from "../api.js";
import { h } from "../dom.js";
import { session } from "../session.js";
import { number, playerLink } from "../words.js";
import { frozenNote } from "./cohorts.js";
import { filter, levelTitles, paged, usedFilter } from "./lists.js";

const LEADERS = 10;

function entry({ rank, name, points, beyond }) {
  const own = name === session.me?.name;
  return h(
    own ? "tr.own" : "tr",
    h("td", h(rank <= 3 ? `span.place.place-${rank}` : "span.place", rank)),
    h("th", { scope: "row" }, playerLink(name), own && h("span.tag.loop-tag", "you")),
    h("td.points", number(points)),
    h("td.beyond-points", number(beyond)),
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
          ["Rank", "Player", "Points", "Beyond"].map((name) => h("th", { scope: "col" }, name)),
        ),
      ),
      body,
    ),
  );

function tab(words, measure, current, query) {
  const chosen = new URLSearchParams(query);
  chosen.set("points", measure);
  chosen.set("by", "points");
  return h("a.button", { href: `#/leaderboard?${chosen}`, "aria-current": current && "page" }, words);
}

export async function leaderboardView({ query }) {
  // Since the masthead was drawn, others may have overtaken the player, and the name may have been changed elsewhere.
  await session.refresh();
  const { me } = session;
  const beyond = query.get("points") === "beyond";
  const boards = query.get("game") === "boards";
  const subject = boards ? { game: "boards", board: query.get("board") } : { level: query.get("level") };
  const scope = { ...subject, season: query.get("season"), points: beyond ? "beyond" : null };
  const [titles, seasons, leaders, around] = await Promise.all([
    boards ? levelTitles(scope.board, "boards/") : levelTitles(scope.level),
    api.getAll("seasons/"),
    api.get("leaderboard/", { ...scope, limit: LEADERS }),
    me ? api.get("leaderboard/", { ...scope, around: me.name, limit: 7 }) : { results: [] },
  ]);
  const own = around.results.find((each) => each.name === me.name);
  const body = h("tbody");
  const seasonChoices = seasons.map(({ slug, name, current }) => [slug, current ? `${name} (now)` : name]);
  const tabs = [tab("All points", "points", !beyond, query), tab("Beyond machines", "beyond", beyond, query)];
  const content = h(
    beyond ? "div.page.by-beyond" : "div.page.by-points",
    h(
      "header.page-head",
      h("h1", "Leaderboard"),
      h(
        "div.filters",
        seasons.length > 0 && !session.cohort && filter("Season", "season", [["", "All time"], ...seasonChoices], query),
        filter("Game", "game", [["", "Loops"], ["boards", "Boards"]], query),
        boards
          ? filter("Board", "board", [["", "All boards"], ...titles], query)
          : filter("Level", "level", [["", "All levels"], ...titles], query),
      ),
    ),
    session.cohort?.frozen && frozenNote(session.cohort),
    h("nav.measures", { "aria-label": "Ranked on" }, tabs),
    beyond && h("p.faint", "Only the points that no machine could have earned count here."),
    me &&
      !own &&
      !session.cohort?.frozen &&
      leaders.results.length > 0 &&
      h(
        "p.faint",
        me.hidden
          ? "Your name is hidden from public lists."
          : boards
            ? `You have no ${beyond ? "beyond " : ""}points here yet. Lower a board's cost${beyond ? " past the machines'" : ""}.`
            : beyond
              ? "You have no beyond points here yet. Prove something that every machine missed."
              : "You have no points here yet. One novel assertion puts you on the board.",
      ),
    own?.rank > LEADERS && table("Around you", h("tbody", around.results.map(entry))),
    leaders.results.length
      ? [table("The leaders", body), paged(body, leaders, entry)]
      : h("p.empty", "Nobody has scored here yet. ", h("a", { href: boards ? "#/boards" : "#/" }, "Be the first.")),
  );
  return { title: "Leaderboard", content, focus: query.get("by") === "points" ? tabs[Number(beyond)] : usedFilter(content, query) };
}
