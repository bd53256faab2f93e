// Who is playing. It sends "change" whenever `me` is read again.

import * as api from "./api.js";
import { toast } from "./announcing.js";

const ADJECTIVES = ["Amber", "Bold", "Brisk", "Calm", "Clever", "Keen", "Lucky", "Merry", "Nimble", "Quiet", "Steady"];
const ANIMALS = ["Badger", "Finch", "Fox", "Gecko", "Hare", "Heron", "Lynx", "Marten", "Newt", "Otter", "Wren"];

const pick = (choices) => choices[Math.floor(Math.random() * choices.length)];
const guestName = () => `${pick(ADJECTIVES)} ${pick(ANIMALS)} ${Math.floor(100 + Math.random() * 900)}`;

class Session extends EventTarget {
  me = null;
  #joining = null;

  async refresh() {
    const token = api.token();
    let me = null;
    try {
      me = token && (await api.get("me/"));
    } catch (error) {
      if (error.passing) throw error;
      toast(`You have been signed out. ${error.message}`, { tone: "bad" });
    }
    if (token !== api.token()) return;
    if (!me) api.keepToken(null);
    this.me = me;
    this.dispatchEvent(new Event("change"));
  }

  /** Registers at "players/" or signs in at "tokens/". */
  async enter(route, credentials) {
    api.keepToken((await api.post(route, credentials)).token);
    await this.refresh();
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

  async signOut() {
    await api.remove("tokens/current/");
    api.keepToken(null);
    await this.refresh();
  }
}

export const session = new Session();
