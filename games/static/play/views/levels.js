// Every level, with the player's progress.

import * as api from "../api.js";
import { h } from "../dom.js";
import { session } from "../session.js";
import { badge, count, difficulty, gain, leftToEarn, levelLink, rehearsalLink, TERMINATIONS } from "../words.js";

const GRADES = ["Gentle", "Steady", "Tricky", "Hard", "Fiendish"];

const done = ({ progress }) => Boolean(progress?.done);

function status(level) {
  const { progress, goal, termination } = level;
  if (done(level))
    return { mark: "✓", tone: "good", name: progress.proved && !level.tutorial ? "You proved it" : "Done" };
  if (progress?.skipped && !progress.points) return { mark: "»", tone: "plain", name: "Skipped" };
  if (goal !== "open" && termination === "open") return TERMINATIONS.open;
  // A tick would say that this player had done it.
  if (goal === "none" && termination !== "none") return { ...TERMINATIONS[termination], mark: "◆", tone: "info" };
  if (goal === "refuted") return { mark: "✗", tone: "bad", name: "Refuted" };
  if (goal === "proved")
    return { mark: "◆", tone: "info", name: level.baseline_proves ? "Machine proved" : "Crowd proved" };
  if (progress?.assertions) return { mark: "◔", tone: "wait", name: count(progress.assertions, "try", "tries") };
  return { mark: goal === "none" ? "○" : "◎", tone: "plain", name: goal === "none" ? "No goal" : "Open" };
}

function tile(level, index) {
  const note =
    level.kind === "table"
      ? "Table"
      : level.practice
        ? !level.tutorial && "Practice"
        : level.goal === "open" && !level.machines_prove && "No machine proves";
  return h(
    "li",
    h(
      `a.card.tile${done(level) ? ".done" : ""}`,
      { href: levelLink(level.slug) },
      h("span.eyebrow", level.tutorial ? `Lesson ${index + 1}` : difficulty(level), note && h("span", note)),
      h("h3", level.title),
      level.path?.includes("/") && h("code.faint", level.path),
      leftToEarn(level),
      h("span.tile-foot", badge(status(level)), level.progress && gain(level.progress)),
    ),
    level.can_rehearse &&
      !session.cohort &&
      h(
        "a.rehearse",
        { href: rehearsalLink(level.slug), "aria-label": `Replay as practice: ${level.title}` },
        "Replay as practice",
      ),
  );
}

const shelf = (title, levels) =>
  levels.length > 0 &&
  h(
    "section.shelf",
    h("h2", title, h("small", `${levels.filter(done).length} of ${levels.length}`)),
    h("ul.tiles", levels.map(tile)),
  );

/** `reason` is why Play has none to offer. */
export async function levelsView({ reason }) {
  const levels = await api.getAll("levels/");
  const completed = levels.filter(done).length;
  const content = h(
    "div.page.wide",
    h(
      "header.page-head",
      h("h1", "Levels"),
      levels.length > 0 &&
        h(
          "label.progress",
          `${completed} of ${levels.length} done`,
          h("progress", { value: completed, max: levels.length }),
        ),
    ),
    reason && levels.length > 0 && h("p.card.note", h("strong", "There is no level to offer you. "), reason),
    !levels.length && h("p.empty", "No level is ready yet. Come back in a moment."),
    shelf(
      "Tutorial",
      levels.filter((level) => level.tutorial).sort((a, b) => a.tutorial - b.tutorial),
    ),
    GRADES.map((grade, index) =>
      shelf(
        grade,
        levels.filter((level) => !level.tutorial && level.difficulty === index + 1),
      ),
    ),
  );
  return { title: "Levels", content };
}
