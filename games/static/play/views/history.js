// The player's own assertions.

import * as api from "../api.js";
import { showSignIn } from "../account.js";
import { button, h } from "../dom.js";
import { news } from "../news.js";
import { session } from "../session.js";
import { assertionLink, badge, boardLink, clipped, date, gain, number, standing, VERDICTS } from "../words.js";
import { filter, paged, titlesOf, usedFilter } from "./lists.js";

const JUDGING_MS = 1500;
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
      h(
        "p.faint",
        each.best < each.best_before && `From ${number(each.best_before)} to ${number(each.best)} · `,
        date(each.created_at),
      ),
    ),
    gain(each),
  );

/** A contract's clause says where it belongs, and its number is no loop's. */
const whereIn = ({ loop, text }) => loop > 1 && !/^\s*(?:requires|ensures)\b/.test(text) && `, loop ${loop}`;

const assertionEntry = (each, titles) =>
  h(
    "li",
    badge(standing(each)),
    h(
      "div",
      h("code", clipped(each.text, 400)),
      h(
        "p.faint",
        h("a", { href: assertionLink(each) }, titles.get(each.level) ?? each.level),
        whereIn(each),
        ` · ${date(each.created_at)}`,
        each.rehearsal && " · practice",
        each.replay_of && " · played again on a new version",
      ),
    ),
    gain(each),
  );

/** A rejected assertion keeps its verdict in the API, and is shown as rejected here. */
function asQuery(verdict) {
  if (verdict === "rejected") return { rejected: "true" };
  return verdict ? { verdict, rejected: "false" } : {};
}

function signedOut() {
  const words = h("p", "Your assertions are kept with your account.");
  const content = h(
    "section.empty",
    h("h1", "Your history"),
    words,
    button(".primary", showSignIn, "Sign in to see them"),
  );
  return { title: "Your history", content };
}

export async function historyView({ query, signal }) {
  if (!session.me) return signedOut();
  const [verdict, level] = [query.get("verdict"), query.get("level")];
  const titles = titlesOf(await api.getAll("levels/"), level);
  const [list, sent] = [h("ol.card.entries"), h("ol.card.entries")];
  const [assertions, solutions] = await Promise.all([
    paged(
      list,
      "assertions/",
      { ...asQuery(verdict), level },
      { size: 50, entry: (each) => assertionEntry(each, titles) },
    ),
    !verdict && !level && paged(sent, "solutions/", {}, { size: 20, entry: solutionEntry }),
  ]);
  if (signal.aborted) return {};

  // A failure needs no word, since the list is still there.
  const reread = (shown) => shown.read().catch(() => null);
  const waits = (shown) => shown && shown.page.results.some((each) => each.status === "queued");
  const timer = setInterval(() => [assertions, solutions].filter(waits).forEach(reread), JUDGING_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  news.addEventListener("assertions", () => reread(assertions), { signal });

  const verdicts = Object.entries(VERDICTS)
    .filter(([key]) => key !== "invalid")
    .map(([key, { name }]) => [key, name]);
  const content = h(
    "div.page",
    h(
      "header.page-head",
      h("h1", "Your history"),
      h(
        "div.filters",
        filter("Verdict", "verdict", [["", "Any"], ...verdicts, ["rejected", "Rejected"]], query),
        filter("Level", "level", [["", "All levels"], ...titles], query),
      ),
    ),
    list,
    h(
      "p.empty",
      verdict || level
        ? "None of your assertions fits."
        : ["No assertions yet. ", h("a", { href: "#/" }, "Go and make one.")],
    ),
    assertions.more,
    solutions && solutions.page.results.length > 0 && [h("h2", "On boards"), sent, solutions.more],
  );
  return { title: "Your history", content, focus: usedFilter(content, query) };
}
