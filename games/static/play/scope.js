// The cohort that the player is playing within, if any. The game's routes are then all asked within it.
// A tab keeps its own, and a new tab starts from the last that was chosen.

const CHOSEN = "loopwright.cohort";

let slug = null;

export const cohortSlug = () => slug;

/** Null is the public game. With a player's name, the choice is kept for them. */
export function enterCohort(chosen, name) {
  slug = chosen;
  if (!name) return;
  for (const storage of [sessionStorage, localStorage]) storage.setItem(CHOSEN, JSON.stringify([name, chosen]));
}

/** What this player last chose. One who has not chosen starts in their newest open cohort, where their work counts. */
export function resumeCohort(name, cohorts) {
  const [chooser, chosen] = JSON.parse(sessionStorage.getItem(CHOSEN) ?? localStorage.getItem(CHOSEN)) ?? [];
  const found = cohorts.find((each) => (chooser === name ? each.slug === chosen : each.state === "open"));
  slug = found?.slug ?? null;
}

export function scoped(path) {
  if (!slug || !/^(levels|assertions|boards|solutions|leaderboard)\//.test(path) || /[?&]cohort=/.test(path)) return path;
  return `${path}${path.includes("?") ? "&" : "?"}cohort=${slug}`;
}
