// Hearing of verdicts. One poll of `changed_since` brings both the first verdict on an assertion and any later change.
// It sends "assertions", whose detail is those that have changed.

import * as api from "./api.js";
import { toast } from "./announcing.js";
import { h } from "./dom.js";
import { cohortSlug } from "./scope.js";
import { session } from "./session.js";
import { assertionLink, clipped, count, standing } from "./words.js";

const IDLE_MS = 5000;
const EAGER_MS = 150;
// Levels are judged in parallel, so a change can be stored a little after one with a later time.
const OVERLAP_MS = 10_000;
const HEARD = "loopwright.heard";

function announce(now, before) {
  const gained = now.points - (before?.points ?? 0);
  const quoted = h("a", { href: assertionLink(now) }, h("code", clipped(now.text, 60)));
  if (now.verdict === "novel" && before?.verdict !== "novel" && now.review !== "rejected") {
    const outcome = now.review === "accepted" ? " has been accepted" : " is now proved";
    toast(["★ Your assertion ", quoted, outcome, gained > 0 ? `, and earns ${count(gained, "point")}.` : "."], {
      tone: "good",
    });
  } else if (gained > 0) {
    toast(["★ Your assertion ", quoted, ` earns ${count(gained, "more point")}.`], { tone: "good" });
  } else if (!before || standing(now) !== standing(before)) {
    toast(["Your assertion ", quoted, ` is now ${standing(now).name.toLowerCase()}.`]);
  }
}

class News extends EventTarget {
  #token = null;
  #cohort = null;
  #seen = new Map();
  #awaited = new Set();
  // The latest change that has been heard of, and what it was when the page opened, in milliseconds.
  #latest = 0;
  #opened = 0;
  #delay = IDLE_MS;
  #timer = null;

  /** Follows whoever is signed in, from where this browser last left off. */
  restart() {
    const token = session.me && api.token();
    if (this.#token === token && this.#cohort === cohortSlug()) return;
    [this.#token, this.#cohort] = [token, cohortSlug()];
    this.#seen.clear();
    this.#awaited.clear();
    const [name, latest, cohort = null] = JSON.parse(localStorage.getItem(HEARD)) ?? [];
    this.#latest = this.#opened = name && name === session.me?.name && cohort === this.#cohort ? latest : 0;
    this.#schedule(0);
  }

  /** Polls quickly, then ever less so, until this assertion has its verdict. */
  expect(id) {
    if (this.#seen.get(id)?.status === "scored") return;
    this.#awaited.add(id);
    this.#schedule((this.#delay = EAGER_MS));
  }

  /** Takes assertions that a view has read for itself, and returns them with any change heard of meanwhile. */
  note(assertions) {
    return assertions.map((each) => {
      if (!this.#seen.has(each.id) && Date.parse(each.changed_at) <= this.#latest) this.#seen.set(each.id, each);
      if (each.status === "queued") this.expect(each.id);
      const heard = this.#seen.get(each.id);
      return heard && Date.parse(heard.changed_at) >= Date.parse(each.changed_at) ? heard : each;
    });
  }

  #schedule(delay) {
    clearTimeout(this.#timer);
    if (this.#token) this.#timer = setTimeout(() => this.#poll(), delay);
  }

  async #poll() {
    const [token, cohort] = [this.#token, this.#cohort];
    try {
      const changed = document.hidden && !this.#awaited.size ? [] : await this.#changed();
      if (token === this.#token && cohort === this.#cohort) await this.#hear(changed);
    } catch (error) {
      if (!("status" in error)) throw error;
    } finally {
      this.#delay = this.#awaited.size ? Math.min(this.#delay * 1.25, IDLE_MS) : IDLE_MS;
      this.#schedule(this.#delay);
    }
  }

  async #changed() {
    if (!this.#latest) return (await api.get("assertions/")).results;
    return api.getAll("assertions/", { changed_since: new Date(this.#latest - OVERLAP_MS).toISOString() });
  }

  async #hear(assertions) {
    const fresh = [];
    for (const now of assertions.toReversed()) {
      const before = this.#seen.get(now.id);
      const changedAt = Date.parse(now.changed_at);
      if (before && before.status === now.status && changedAt <= Date.parse(before.changed_at)) continue;
      if (before?.status === "scored" && now.status === "queued") continue;
      const changedWhileAway = !before && Date.parse(now.created_at) <= this.#opened && changedAt > this.#opened;
      if (before?.status === "scored" || changedWhileAway) announce(now, before);
      this.#seen.set(now.id, now);
      if (now.status === "scored") this.#awaited.delete(now.id);
      this.#latest = Math.max(this.#latest, changedAt);
      fresh.push(now);
    }
    // A player who signs in on a new browser has heard of everything so far.
    if (!this.#opened && !this.#awaited.size) this.#opened = this.#latest;
    localStorage.setItem(HEARD, JSON.stringify([session.me?.name, this.#latest, this.#cohort]));
    if (!fresh.length) return;
    this.dispatchEvent(new CustomEvent("assertions", { detail: fresh }));
    if (fresh.some((each) => each.status === "scored")) await session.refresh();
  }
}

export const news = new News();
