// Every level, with the player's progress.

import * as api from "../api.js";
import { h } from "../dom.js";
import { badge, count, difficulty, gain, leftToEarn, levelLink, TERMINATIONS } from "../words.js";

const GRADES = ["Gentle", "Steady", "Tricky", "Hard", "Fiendish"];

/** A lesson that ends with its goal open is left by skipping it, so one that was tried and skipped is done. */
function done({ progress, tutorial, practice, goal, termination }) {
  if (!progress || (termination === "open" && !tutorial)) return false;
  if (practice && goal === "proved" && progress.assertions > 0) return true;
  if (tutorial) return progress.proved || (progress.skipped && progress.assertions > 0);
  return progress.proved || (goal === "none" && progress.points > 0);
}

function status(level) {
  const { progress, goal } = level;
  if (done(level))
    return { mark: "✓", tone: "good", name: progress.proved && !level.tutorial ? "You proved it" : "Done" };
  if (level.termination === "open" && goal !== "open" && !progress?.skipped) return TERMINATIONS.open;
  if (goal === "none" && level.termination !== "none" && !progress?.skipped) return TERMINATIONS[level.termination];
  if (goal === "refuted") return { mark: "✗", tone: "bad", name: "Refuted" };
  if (goal === "proved")
    return { mark: "◆", tone: "info", name: level.baseline_proves ? "Machine proved" : "Crowd proved" };
  if (progress?.skipped) return { mark: "»", tone: "plain", name: "Skipped" };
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
      h(
        "span.tile-foot",
        badge(status(level)),
        level.progress && gain(level.progress),
      ),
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

export async function levelsView() {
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
