// Leaving a level for the next one.

import * as api from "../api.js";
import { reporting, toast } from "../announcing.js";
import { button, h } from "../dom.js";
import { session } from "../session.js";
import { cohortLink } from "../views/cohorts.js";
import { levelLink } from "../words.js";
import { learnt } from "./lesson.js";

/** The level that the API offers, or null when none is left. */
export async function nextLevel() {
  try {
    return await api.get("levels/next/");
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

async function moveOn(level) {
  await session.ensurePlayer();
  // Most lessons end with their goal open, and the API would offer them again.
  if (session.cohort) await session.refresh();
  const { cohort } = session;
  const done = cohort ? cohort.levels.find((each) => each.slug === level.slug)?.done : level.progress?.proved;
  if (!done) await api.post(`levels/${level.slug}/skip/`);
  const next = cohort && cohort.progress.done === cohort.progress.levels ? null : await nextLevel();
  if (cohort && (!next || next.slug === level.slug)) {
    location.hash = cohortLink(cohort.slug);
    return;
  }
  if (!next) toast("There is no new level to offer just now. Choose any from the list.");
  else if (level.tutorial && !next.tutorial)
    toast("That was the tutorial. From here on, novel assertions earn points.", { tone: "good" });
  location.hash = next ? levelLink(next.slug) : "#/levels";
}

export function finished(level, assertions) {
  if (level.tutorial) return learnt(level, assertions);
  if (level.termination === "open") return false;
  return level.goal === "none" ? assertions.some((each) => each.verdict === "novel") : level.goal !== "open";
}

export const skipButton = (level) =>
  button(
    "",
    reporting(() => moveOn(level)),
    level.tutorial ? "Skip lesson" : "Skip level",
  );

/** What a finished level says, with the way on. */
export function farewell(level, lastLesson) {
  const [words, label] = level.tutorial
    ? ["Lesson learnt.", lastLesson ? "Play for points" : "Next lesson"]
    : [
        {
          proved: level.progress?.proved ? "You proved the goal!" : "The goal is proved.",
          refuted: "The goal is refuted.",
          none: { proved: "Every loop ends.", refuted: "It can run for ever." }[level.termination] ?? "A new find.",
        }[level.goal],
        "Next level",
      ];
  return [
    h("strong", words),
    button(
      ".primary",
      reporting(() => moveOn(level)),
      label,
      " →",
    ),
  ];
}
