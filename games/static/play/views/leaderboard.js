// The leaders, and the places around the player.

import * as api from "../api.js";
import { h } from "../dom.js";
import { session } from "../session.js";
import { boardLink, levelLink, number, playerLink } from "../words.js";
import { frozenNote } from "./cohorts.js";
import { filter, paged, titlesOf, usedFilter } from "./lists.js";

const LEADERS = 10;
const WAYS_ON = {
  loops: {
    points: "A novel assertion scores if it catches impostors that nobody has, or helps to prove a goal.",
    beyond: "Prove something that every machine missed.",
  },
  boards: { points: "Lower a board’s cost.", beyond: "Lower a board’s cost past the machines’." },
};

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

/** `subjects` are the levels or the boards that this leaderboard counts. */
function canScore(subjects, season, { boards, beyond }) {
  const { cohort } = session;
  if ((cohort && (cohort.state !== "open" || cohort.frozen)) || (season && !season.current)) return false;
  return subjects.some((each) => (boards ? !each.practice : each[beyond ? "beyond_left" : "points_left"] > 0));
}

function whyAbsent(isOpen, { boards, beyond }) {
  if (session.me.hidden) return "Your name is hidden from public lists.";
  const way = isOpen
    ? WAYS_ON[boards ? "boards" : "loops"][beyond ? "beyond" : "points"]
    : "None can be earned here now.";
  return `You have no ${beyond ? "beyond " : ""}points here. ${way}`;
}

export async function leaderboardView({ query }) {
  // Since the masthead was drawn, others may have overtaken the player, and the name may have been changed elsewhere.
  await session.refresh();
  const { me } = session;
  const beyond = query.get("points") === "beyond";
  const boards = query.get("game") === "boards";
  const chosen = query.get(boards ? "board" : "level");
  const subject = boards ? { game: "boards", board: chosen } : { level: chosen };
  const scope = { ...subject, season: query.get("season"), points: beyond ? "beyond" : null };
  const body = h("tbody");
  const [listed, seasons, leaders, around] = await Promise.all([
    api.getAll(boards ? "boards/" : "levels/"),
    api.getAll("seasons/"),
    paged(body, "leaderboard/", scope, { size: LEADERS, entry }),
    me ? api.get("leaderboard/", { ...scope, around: me.name, limit: 7 }) : { results: [] },
  ]);
  const own = around.results.find((each) => each.name === me.name);
  const titles = titlesOf(listed, chosen);
  const counted = listed.filter(({ slug }) => !chosen || slug === chosen);
  const isOpen = canScore(
    counted,
    seasons.find(({ slug }) => slug === scope.season),
    { boards, beyond },
  );
  const onward = chosen ? (boards ? boardLink : levelLink)(chosen) : boards ? "#/boards" : "#/";
  const anyone = leaders.page.results.length > 0;
  const seasonChoices = seasons.map(({ slug, name, current }) => [slug, current ? `${name} (now)` : name]);
  const tabs = [tab("All points", "points", !beyond, query), tab("Beyond machines", "beyond", beyond, query)];
  const content = h(
    beyond ? "div.page.by-beyond" : "div.page.by-points",
    h(
      "header.page-head",
      h("h1", "Leaderboard"),
      h(
        "div.filters",
        seasons.length > 0 &&
          !session.cohort &&
          filter("Season", "season", [["", "All time"], ...seasonChoices], query),
        filter(
          "Game",
          "game",
          [
            ["", "Loops"],
            ["boards", "Boards"],
          ],
          query,
        ),
        boards
          ? filter("Board", "board", [["", "All boards"], ...titles], query)
          : filter("Level", "level", [["", "All levels"], ...titles], query),
      ),
    ),
    session.cohort?.frozen && frozenNote(session.cohort),
    h("nav.measures", { "aria-label": "Ranked on" }, tabs),
    beyond && h("p.faint", "Only the points that no machine could have earned count here."),
    me && !own && anyone && !session.cohort?.frozen && h("p.faint", whyAbsent(isOpen, { boards, beyond })),
    own?.rank > LEADERS && table("Around you", h("tbody", around.results.map(entry))),
    anyone
      ? [
          table("The leaders", body),
          leaders.more,
          h("p.faint", "Of players with equal scores, whoever got there first is ahead."),
        ]
      : h(
          "p.empty",
          "Nobody has scored here",
          isOpen ? [" yet. ", h("a", { href: onward }, "Be the first.")] : ", and nobody can just now.",
        ),
  );
  return {
    title: "Leaderboard",
    content,
    focus: query.get("by") === "points" ? tabs[Number(beyond)] : usedFilter(content, query),
  };
}
