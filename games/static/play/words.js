// The game's words for verdicts, goals and amounts. Each state has a sign and a word as well as a colour.

import { h, sign, unseen } from "./dom.js";
import { cohortSlug } from "./scope.js";

export const VERDICTS = {
  novel: { mark: "★", tone: "good", name: "Novel", headline: "You found something new" },
  unproved: { mark: "◔", tone: "wait", name: "Unproved", headline: "Nothing breaks it, but it needs help" },
  false: { mark: "✗", tone: "bad", name: "False", headline: "A real row breaks it" },
  trivial: { mark: "○", tone: "plain", name: "Trivial", headline: "True of any numbers at all" },
  detectable: { mark: "◆", tone: "info", name: "Detectable", headline: "The machine already knows" },
  duplicate: { mark: "≡", tone: "info", name: "Duplicate", headline: "It has been said already" },
  undecided: { mark: "?", tone: "wait", name: "Undecided", headline: "Too hard for the solver" },
  invalid: { mark: "!", tone: "bad", name: "Invalid", headline: "It cannot be read" },
};
const QUEUED = { mark: "…", tone: "plain", name: "Judging", headline: "Looking for a proof, or a run that breaks it" };
const REJECTED = { mark: "✗", tone: "bad", name: "Rejected", headline: "An admin turned it down" };

export function standing(assertion) {
  if (assertion.review === "rejected") return REJECTED;
  return VERDICTS[assertion.verdict] ?? QUEUED;
}

export const GOALS = {
  open: { mark: "◎", tone: "wait", name: "Goal open" },
  proved: { mark: "✓", tone: "good", name: "Goal proved" },
  refuted: { mark: "✗", tone: "bad", name: "Goal refuted" },
  none: { mark: "○", tone: "plain", name: "No goal" },
};

export const TERMINATIONS = {
  open: { mark: "◎", tone: "wait", name: "Termination open" },
  proved: { mark: "✓", tone: "good", name: "Always ends" },
  refuted: { mark: "∞", tone: "bad", name: "Can run for ever" },
};

export const badge = ({ mark, tone, name }) => h(`span.badge.${tone}`, sign(mark), name);

export const number = (amount) => amount.toLocaleString("en");

export const count = (amount, one, many = `${one}s`) => `${number(amount)} ${amount === 1 ? one : many}`;

export const date = (moment) => new Date(moment).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const clipped = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

/** A row's value, which is a string of any length. A long number keeps its ends and its size. */
export function shortValue(text) {
  if (!text) return "–";
  if (!/^-?\d+$/.test(text)) return clipped(text, 160);
  return text.length > 20 ? `${text.slice(0, 6)}…${text.slice(-3)} (${text.replace("-", "").length} digits)` : text;
}

export const difficulty = (level) =>
  h(
    "span.pips",
    sign("●".repeat(level.difficulty) + "○".repeat(5 - level.difficulty)),
    unseen(`Difficulty ${level.difficulty} of 5`),
  );

export const levelLink = (slug) => `#/level/${encodeURIComponent(slug)}`;

export const rehearsalLink = (slug) => `${levelLink(slug)}?practice=1`;

export const assertionLink = ({ id, level, rehearsal }) =>
  `${levelLink(level)}?assertion=${id}${rehearsal ? "&practice=1" : ""}`;

export const boardLink = (slug) => `#/board/${encodeURIComponent(slug)}`;

/** A profile is public, and says nothing of a cohort. */
export const playerLink = (name) =>
  cohortSlug() ? h("bdi", name) : h("a", { href: `#/player/${encodeURIComponent(name)}` }, h("bdi", name));

export const beyondNote = (beyond) => beyond > 0 && h("small.beyond", `${number(beyond)} beyond`);

/** What an assertion, or a player's progress on a level, has earned. */
export const gain = ({ points, beyond }) =>
  points > 0 && h("span.earnings", h("strong.gain", `+${number(points)}`), " ", beyondNote(beyond));

export const leftToEarn = ({ practice, points_left: points, beyond_left: beyond }) =>
  !practice &&
  h("span.left", points > 0 ? `${count(points, "point")} left` : "No points left", " ", beyondNote(beyond));
