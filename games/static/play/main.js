// The masthead, and which view the address asks for.
// A view is `async ({name, query, signal}) => {title, content, focus?}`, and its signal aborts when the player leaves.

import * as api from "./api.js";
import { showAccount } from "./account.js";
import { resetView } from "./account/recovery.js";
import { speak } from "./announcing.js";
import { button, fill, h, redraw, sign } from "./dom.js";
import { levelView } from "./level/level.js";
import { news } from "./news.js";
import { session } from "./session.js";
import { offerThemes } from "./theme.js";
import { boardsView } from "./views/boards.js";
import { cohortLink, cohortsView, cohortView, strip } from "./views/cohorts.js";
import { historyView } from "./views/history.js";
import { adoptJoinLink, joinView } from "./views/joining.js";
import { leaderboardView } from "./views/leaderboard.js";
import { levelsView } from "./views/levels.js";
import { profileView } from "./views/profile.js";
import { syntaxView } from "./views/syntax.js";
import { welcomeView } from "./views/welcome.js";
import { beyondNote, count } from "./words.js";

const ROUTES = new Map([
  ["", { section: "play", view: (place) => (session.me ? playView(place) : welcomeView(place)) }],
  ["level", { section: "play", view: levelView }],
  ["levels", { section: "levels", view: levelsView }],
  ["boards", { section: "boards", view: boardsView }],
  // Most visits never need its modules.
  ["board", { section: "boards", view: async (place) => (await import("./board/board.js")).boardView(place) }],
  ["history", { section: "history", view: historyView }],
  ["leaderboard", { section: "leaderboard", view: leaderboardView }],
  ["player", { section: "leaderboard", view: profileView }],
  ["syntax", { view: syntaxView }],
  ["reset", { view: resetView }],
  ["cohorts", { section: "cohorts", view: cohortsView }],
  ["cohort", { section: "cohorts", view: cohortView }],
  ["join", { section: "cohorts", view: joinView }],
]);

/** Within a cohort that has nothing to play just now, its own page says why. */
async function playView(place) {
  const { cohort } = session;
  const idle = cohort && (cohort.state !== "open" || cohort.levels.every((each) => each.done));
  return idle ? cohortView({ name: cohort.slug }) : levelView(place);
}

const main = document.getElementById("view");
const accountButton = document.getElementById("account-button");
let visit = new AbortController();

function failure(title, detail, retry) {
  const onward = retry
    ? button(".primary", route, "Try again")
    : h("a.button.primary", { href: session.cohort ? cohortLink(session.cohort.slug) : "#/levels" }, "See the levels");
  return { title, content: h("section.empty", h("h1", title), h("p", detail), onward) };
}

async function load(found, name, search, signal) {
  try {
    if (api.token() && !session.me) await session.refresh();
    const query = new URLSearchParams(search);
    if (query.has("cohort")) await session.within(query.get("cohort") || null);
    if (found) return await found.view({ name: decodeURIComponent(name), query, signal });
  } catch (error) {
    if (error.banned) return failure(error.message, "If the ban is lifted, you can play on from here.", true);
    if (error instanceof api.ApiError)
      return failure(error.passing ? "Something went wrong" : "Nothing here", error.message, error.passing);
    if (!(error instanceof URIError)) throw error;
  }
  return failure("Nothing here", "This address leads to no page.");
}

async function route() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [path, search] = location.hash.split("?");
  const [, kind = "", name = ""] = path.split("/");
  const found = ROUTES.get(kind);
  main.ariaBusy = "true";
  // The old view must not take a click or a key that was meant for the new one.
  main.inert = true;
  const { title, content, focus } = await load(found, name, search, signal);
  if (signal.aborted) return;
  for (const link of document.querySelectorAll("[data-section]")) {
    link.ariaCurrent = link.dataset.section === found?.section ? "page" : null;
  }
  document.title = title ? `${title} · Loopwright` : "Loopwright";
  fill(main, content);
  showPlayer();
  main.ariaBusy = null;
  main.inert = false;
  scrollTo(0, history.state?.scrollY ?? 0);
  (focus ?? main).focus({ preventScroll: true });
  speak(title ?? "Welcome");
}

function showPlayer() {
  const { me, cohort } = session;
  const onBoards = /^#\/boards?\b|[?&]game=boards/.test(location.hash);
  const inCohort = cohort && { ...cohort.progress, ...(onBoards && { rank: cohort.progress.boards_rank }) };
  const { points, beyond, rank } = inCohort ?? (onBoards ? me?.boards : me) ?? {};
  const score = document.getElementById("score");
  score.hidden = !me;
  if (me) fill(score, sign("★"), count(points, onBoards && !cohort ? "board point" : "point"), beyondNote(beyond), rank && h("span.rank", `#${rank}`));
  const within = document.getElementById("within");
  within.hidden = !cohort;
  const { name, state, closes_at, completion_code, progress } = cohort ?? {};
  redraw(within, [name, state, closes_at, completion_code, progress?.done, progress?.levels], () => cohort && strip(cohort));
  fill(accountButton, me ? h("bdi", me.name) : session.banned ? "Banned" : "Sign in");
  accountButton.ariaLabel = me && `Account: ${me.name}`;
}

session.addEventListener("change", () => {
  showPlayer();
  news.restart();
});
session.addEventListener("switch", route);
api.onTokenChange(() => session.startOver());
accountButton.addEventListener("click", showAccount);
addEventListener("hashchange", route);
// Back returns to where a link was followed from.
main.addEventListener("click", ({ target }) => target.closest("a") && history.replaceState({ ...history.state, scrollY }, ""));
offerThemes(document.getElementById("theme-button"));
adoptJoinLink();
route();
