// Leaving a level for the next one.

import * as api from "../api.js";
import { reporting, toast } from "../announcing.js";
import { button, h } from "../dom.js";
import { session } from "../session.js";
import { cohortLink } from "../views/cohorts.js";
import { count, levelLink } from "../words.js";

/** The `level` that the API offers, or else the `reason` that there is none. */
export async function nextLevel() {
  try {
    return { level: await api.get("levels/next/") };
  } catch (error) {
    if (error.status === 404) return { reason: error.message };
    throw error;
  }
}

async function moveOn(level) {
  await session.ensurePlayer();
  if (session.cohort) await session.refresh();
  const { cohort } = session;
  const { level: next } = cohort?.levels.every((each) => each.done) ? {} : await nextLevel();
  if (cohort && (!next || next.slug === level.slug)) {
    location.hash = cohortLink(cohort.slug);
    return;
  }
  if (next && level.tutorial && !next.tutorial)
    toast("That was the tutorial. From here on, novel assertions earn points.", { tone: "good" });
  // With no level to offer, Play says why.
  location.hash = next ? levelLink(next.slug) : "#/";
}

const isSettled = ({ goal, termination }) => goal !== "open" && termination !== "open";

/** Whether Play would not offer it again. */
export function finished(level) {
  if (level.rehearsal) return isSettled(level);
  if (level.progress?.done) return true;
  return !level.practice && !session.cohort && isSettled(level) && !level.points_left;
}

/** `changed` is called when the player takes a skip back. */
export function skipButton(level, changed) {
  const path = `levels/${level.slug}/skip/`;
  async function skip() {
    await session.ensurePlayer();
    await api.post(path);
    await moveOn(level);
  }
  if (level.progress?.skipped)
    return button(
      "",
      reporting(() => api.remove(path).then(changed)),
      "Unskip",
    );
  return button("", reporting(skip), level.tutorial ? "Skip lesson" : "Skip level");
}

function outcome({ goal, termination, progress, rehearsal, baseline_proves }) {
  const ending = { proved: "It always ends.", refuted: "It can run for ever." }[termination];
  const proof = baseline_proves
    ? "The machine proves the goal."
    : rehearsal || progress?.proved
      ? "You proved the goal!"
      : "The goal is proved.";
  return [{ proved: proof, refuted: "The goal is refuted." }[goal], ending].filter(Boolean).join(" ");
}

/** What a level says once it is finished, with the way on, or once others have settled it. */
export function farewell(level, lastLesson) {
  const { cohort } = session;
  const isOpen = !cohort || cohort.state === "open";
  const left =
    isOpen && level.points_left > 0 && ` New assertions can still earn ${count(level.points_left, "point")}.`;
  if (!finished(level)) {
    const asked = cohort && isOpen && " It counts as done once you have said something true of its rows.";
    return !level.tutorial && isSettled(level) && outcome(level) && h("p", h("strong", outcome(level)), left, asked);
  }
  const [words, label] = level.tutorial
    ? ["Lesson learnt.", lastLesson ? "Play for points" : "Next lesson"]
    : [
        (isSettled(level) && outcome(level)) || (level.progress?.done ? "This level is done." : "No points are left."),
        "Next level",
      ];
  return [
    h("p", h("strong", words), left),
    button(
      ".primary",
      reporting(() => moveOn(level)),
      label,
      " →",
    ),
  ];
}
