// A player's cohorts, their standing in one, and the strip that says which they are playing within.

import { reporting } from "../announcing.js";
import { button, h, sign } from "../dom.js";
import { session } from "../session.js";
import { badge, beyondNote, boardLink, count, gain, levelLink, number } from "../words.js";

const STATES = {
  upcoming: { mark: "◔", tone: "wait", name: "Not open yet" },
  open: { mark: "◎", tone: "good", name: "Open" },
  closed: { mark: "■", tone: "plain", name: "Closed" },
};
const POOLS = {
  own: "You play each level by yourself, and can earn all of its points.",
  cohort: "You play together: the first member to find something earns its points.",
  public: "You play with everyone else, and your points also count in public.",
};

export const cohortLink = (slug) => `#/cohort/${slug}`;

const moment = (iso) =>
  new Date(iso).toLocaleString([], { day: "numeric", month: "short", hour: "numeric", minute: "2-digit", timeZoneName: "short" });

export function windowInWords({ state, opens_at, closes_at }) {
  if (state === "upcoming") return `Opens ${moment(opens_at)}.`;
  return closes_at ? `${state === "closed" ? "Closed" : "Closes"} ${moment(closes_at)}.` : "No closing time.";
}

export function payInWords({ tutorial, level, period, period_seconds: seconds, cap }) {
  const length = seconds % 60 ? count(seconds, "second") : count(seconds / 60, "minute");
  const parts = [
    Number(tutorial) > 0 && `${tutorial} for the tutorial`,
    Number(level) > 0 && `${level} for each level`,
    Number(period) > 0 && `${period} for each ${length} in which your score rises${cap ? `, up to ${cap} a level` : ""}`,
  ].filter(Boolean);
  return parts.length ? `It pays ${new Intl.ListFormat("en").format(parts)}.` : null;
}

export const frozenNote = ({ freezes_at }) =>
  h("p.card.note.frozen", sign("❄"), ` The leaderboard is frozen as it stood on ${moment(freezes_at)}. Your points still count.`);

const leave = reporting(async () => {
  await session.within(null);
  if (location.hash === "#/levels") session.dispatchEvent(new Event("switch"));
  else location.hash = "#/levels";
});

export const strip = (cohort) => [
  h("a", { href: cohortLink(cohort.slug) }, h("bdi", cohort.name)),
  h("span", `${cohort.progress.done} of ${count(cohort.progress.levels, "level")} done.`, cohort.state !== "open" || cohort.closes_at ? ` ${windowInWords(cohort)}` : ""),
  cohort.completion_code && h("a", { href: cohortLink(cohort.slug) }, "See your completion code"),
  button(".link", leave, "Go to the public game"),
];

function status({ locked, done, proved, solutions, assertions = solutions }) {
  if (locked) return { mark: "–", tone: "plain", name: "After the tutorial" };
  if (done) return { mark: "✓", tone: "good", name: proved ? "You proved it" : "Done" };
  return assertions ? { mark: "◔", tone: "wait", name: count(assertions, "try", "tries") } : { mark: "◎", tone: "plain", name: "To do" };
}

const tile = (level) =>
  h(
    "li",
    h(
      `${level.locked ? "div" : "a"}.card.tile${level.done ? ".done" : level.locked ? ".locked" : ""}`,
      { href: !level.locked && ("solutions" in level ? boardLink : levelLink)(level.slug) },
      h("span.eyebrow", level.lesson ? "Lesson" : "solutions" in level ? "Board" : "Level"),
      h("h3", level.title),
      h("span.tile-foot", badge(status(level)), gain(level)),
    ),
  );

const completion = ({ completion_code: code, platform }) =>
  h(
    "section.card.completion",
    h("h2", "You have finished. Your completion code is"),
    h("code", { id: "completion-code" }, code),
    platform === "prolific" &&
      h("a.button.primary", { href: `https://app.prolific.com/submissions/complete?cc=${encodeURIComponent(code)}` }, "Return to Prolific"),
    platform === "mturk" && h("p", "Enter it in the task on Mechanical Turk, and submit the task."),
  );

export async function cohortView({ name }) {
  await session.within(name);
  const { cohort, me } = session;
  const { progress } = cohort;
  const levels = [...cohort.levels, ...cohort.boards];
  const playable = (each) => !each.done && !each.locked;
  const board = !cohort.levels.some(playable) && cohort.boards.find(playable);
  const [rank, ranking] = cohort.levels.length || !levels.length ? [progress.rank, ""] : [progress.boards_rank, "?game=boards"];
  const figure = (value, words) => h("li.card", h("strong", value), words);
  const onward = cohort.state === "open" && progress.done < progress.levels;
  const content = h(
    "div.page",
    h(
      "header.page-head",
      h("div", h("p.eyebrow", badge(STATES[cohort.state]), windowInWords(cohort)), h("h1", h("bdi", cohort.name))),
      onward && h("a.button.primary", { href: board ? boardLink(board.slug) : "#/" }, levels.some((each) => each.assertions || each.solutions) ? "Go on playing" : "Start playing"),
    ),
    cohort.completion_code && completion(cohort),
    h("p.faint", POOLS[cohort.pools], " ", cohort.pay && payInWords(cohort.pay)),
    cohort.off_roster &&
      h("p.card.problem", `Your id, ${cohort.external_id || "which you left empty"}, is not on the roster. To correct it, join again with the right one or by your own link. You keep your work.`),
    me.guest && h("p.faint", "You are a guest, so your place lives in this browser. Set a password, under your name above, to keep it."),
    h(
      "ul.figures",
      figure(`${progress.done} of ${progress.levels}`, "levels done"),
      figure(number(progress.points), ["points ", beyondNote(progress.beyond)]),
      figure(rank ? `#${rank}` : "–", h("a", { href: `#/leaderboard${ranking}` }, cohort.frozen ? "frozen leaderboard" : "leaderboard")),
      figure(Math.round(progress.seconds / 60), "minutes on task"),
    ),
    levels.length ? h("ul.tiles", levels.map(tile)) : h("p.empty", "Its levels appear here once it opens."),
    cohort.consent && h("details", h("summary", `What you agreed to on ${moment(cohort.consented_at)}`), h("div.consent", cohort.consent)),
  );
  return { title: cohort.name, content };
}

export async function cohortsView() {
  if (session.me) await session.readCohorts();
  function onsubmit(event) {
    event.preventDefault();
    location.hash = `#/join/${encodeURIComponent(new FormData(event.target).get("code"))}`;
  }
  const entry = (each) =>
    h("li", badge(STATES[each.state]), h("div", h("a", { href: cohortLink(each.slug) }, h("bdi", each.name)), h("p.faint", windowInWords(each))));
  const content = h(
    "div.page.narrow",
    h("header.page-head", h("h1", "Cohorts")),
    session.cohorts.length > 0 && h("ul.card.entries", session.cohorts.map(entry)),
    h(
      "form.card.fields",
      { onsubmit },
      h("label", "The code of a class or a study", h("input", { name: "code", required: true, maxlength: 100, autocomplete: "off" })),
      h("button.primary", "Find it"),
    ),
  );
  return { title: "Cohorts", content };
}
