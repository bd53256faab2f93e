// Who is playing, and within which cohort. It sends "change" whenever `me` is read again, "switch" when the view on
// show was drawn for someone else, and "lost" when whoever was playing no longer is.

import * as api from "./api.js";
import { toast } from "./announcing.js";
import { cohortSlug, enterCohort, resumeCohort } from "./scope.js";

const ADJECTIVES = ["Amber", "Bold", "Brisk", "Calm", "Clever", "Keen", "Lucky", "Merry", "Nimble", "Quiet", "Steady"];
const ANIMALS = ["Badger", "Finch", "Fox", "Gecko", "Hare", "Heron", "Lynx", "Marten", "Newt", "Otter", "Wren"];

const pick = (choices) => choices[Math.floor(Math.random() * choices.length)];
const guestName = () => `${pick(ADJECTIVES)} ${pick(ANIMALS)} ${Math.floor(100 + Math.random() * 900)}`;

const RETRY_MS = 10_000;

/** The token is no longer stored, so the tries end with this tab. */
async function revokeInTheEnd(token) {
  try {
    await api.revoke(token);
  } catch (error) {
    if (error.passing) setTimeout(revokeInTheEnd, RETRY_MS, token);
  }
}

class Session extends EventTarget {
  me = null;
  banned = false;
  // The player's cohorts, and their standing in the one that they are playing within.
  cohorts = [];
  cohort = null;
  #joining = null;

  constructor() {
    super();
    api.tokenNews.addEventListener("refused", ({ detail: error }) => {
      if (error.revoked) {
        toast(`You have been signed out. ${error.message}`, { tone: "bad" });
        this.forget();
      } else if (!this.banned) {
        // A ban can be lifted, and a guest has nothing but the token.
        this.startOver(true);
      }
    });
  }

  async refresh(patience) {
    const token = api.token();
    try {
      const me = token && (await api.me(patience));
      if (me && !this.me) {
        await this.readCohorts();
        if (!this.me) resumeCohort(me.name, this.cohorts);
      }
      const slug = me && cohortSlug();
      const cohort = slug && (await this.#standing(slug));
      if (token === api.token() && (!me || slug === cohortSlug())) this.#become(me, { cohort });
    } catch (error) {
      if (!error.revoked) throw error;
    }
  }

  async readCohorts() {
    this.cohorts = await api.getAll("cohorts/");
  }

  /** Null for a cohort that the player has been removed from. */
  async #standing(slug) {
    try {
      return await api.get(`cohorts/${slug}/`);
    } catch (error) {
      if (error.status !== 404) throw error;
      toast(error.message, { tone: "bad" });
      return null;
    }
  }

  /** Plays within this cohort from now on or, with null, in public. */
  async within(slug) {
    const cohort = slug && (await api.get(`cohorts/${encodeURIComponent(slug)}/`));
    this.#become(this.me, { cohort });
  }

  #become(me, { banned = false, cohort = null } = {}) {
    if (cohort?.completion_code && this.cohort?.slug === cohort.slug && !this.cohort.completion_code)
      toast(`You have finished ${cohort.name}. Your completion code is ${cohort.completion_code}.`, { tone: "good" });
    if (!me) this.cohorts = [];
    enterCohort(cohort?.slug ?? null, me && (cohort || this.cohorts.length > 0) && me.name);
    Object.assign(this, { me, banned, cohort });
    this.dispatchEvent(new Event("change"));
  }

  /** The player has gone, here or in another tab. The next view finds out who, if anyone, is there now. */
  startOver(banned = false) {
    this.#become(null, { banned });
    this.dispatchEvent(new Event("lost"));
    this.dispatchEvent(new Event("switch"));
  }

  /** Registers, signs in or resets a password, by the route, and gives the answer. `bring` brings the guest along. */
  async enter(route, { bring, ...credentials }) {
    const welcome = await api.postAsNobody(route, { ...credentials, guest_token: bring && api.token() });
    api.keepToken(welcome.token);
    this.#become(null);
    // The answer may hold a recovery code, which must be shown whatever happens next. The next view reads `me` again.
    await this.refresh().catch(() => {});
    return welcome;
  }

  async switchTo(route, credentials) {
    const welcome = await this.enter(route, credentials);
    this.dispatchEvent(new Event("switch"));
    return welcome;
  }

  /** Makes a guest of a visitor. Two quick clicks make one guest. */
  async ensurePlayer() {
    if (api.token()) return;
    this.#joining ??= this.#joinAsGuest().finally(() => (this.#joining = null));
    await this.#joining;
  }

  async #joinAsGuest() {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.enter("players/", { name: guestName() });
      } catch (error) {
        if (error.status !== 409 || attempt === 5) throw error;
      }
    }
  }

  /** This browser is signed out at once, whether or not the server can be reached. */
  signOut() {
    const token = api.token();
    this.forget();
    revokeInTheEnd(token);
  }

  forget() {
    api.keepToken(null);
    this.startOver();
  }
}

export const session = new Session();
