// Keeping the player and their pool in step: each improvement is sent without being asked for, and the pool's best
// is taken up unless the player is in the middle of something. It sends "change", and "scored" with a solution.

import * as api from "../api.js";
import { session } from "../session.js";

const LOOK_MS = 6000;
const EAGER_MS = 150;
const MOST_WAIT_MS = 5000;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Sharing extends EventTarget {
  /** The board as the API last gave it, without its drawing. */
  board;
  sending = false;
  /** Why the last improvement has not been sent. */
  trouble = "";
  // The last assignment that was sent or taken up. Whatever costs less is an improvement.
  #base;
  #waiting = null;
  #state;
  #hand;
  #signal;

  constructor(board, state, hand, signal) {
    super();
    [this.board, this.#state, this.#hand, this.#signal] = [board, state, hand, signal];
    this.#base = { text: board.assignment, cost: state.cost };
    state.addEventListener("change", () => this.#offer());
    const looking = setInterval(() => document.hidden || this.sending || board.practice || this.#look(), LOOK_MS);
    addEventListener("beforeunload", (event) => this.#waiting && event.preventDefault(), { signal });
    signal.addEventListener("abort", () => clearInterval(looking));
  }

  takeUpBest() {
    // Nothing is an improvement on the way there.
    this.#base = { text: this.board.assignment, cost: -1 };
    this.#state.become(this.board.assignment);
    this.#base.cost = this.#state.cost;
    this.#changed();
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }

  #offer() {
    const { cost, hardBroken } = this.#state;
    if (hardBroken || cost >= this.#base.cost || this.board.state !== "ready") return;
    this.#waiting = this.#base = { text: this.#state.text, cost };
    if (!this.sending) this.#sendAll();
  }

  /** One at a time, and only the latest of those that were made meanwhile. It goes on after the player has left. */
  async #sendAll() {
    this.sending = true;
    while (this.#waiting) {
      const sent = this.#waiting;
      this.#changed();
      try {
        await session.ensurePlayer();
        const receipt = await api.post(`boards/${this.board.slug}/solutions/`, { assignment: sent.text });
        if (this.#waiting === sent) this.#waiting = null;
        this.trouble = "";
        this.dispatchEvent(new CustomEvent("scored", { detail: await this.#scored(receipt.id) }));
        await session.refresh();
      } catch (error) {
        if (!("status" in error)) throw error;
        if (error.passing) {
          if (this.#waiting) this.trouble = `${error.message} Your work will be sent again.`;
          this.#changed();
          await pause(1000 * (error.retryAfter || 2));
        } else [this.trouble, this.#waiting] = [error.message, null];
      }
    }
    this.sending = false;
    if (!this.#signal.aborted) await this.#look();
    this.#changed();
  }

  async #scored(id) {
    for (let wait = EAGER_MS; ; wait = Math.min(wait * 1.4, MOST_WAIT_MS)) {
      await pause(wait);
      const solution = await api.get(`solutions/${id}/`);
      if (solution.status === "scored") return solution;
    }
  }

  async #look() {
    try {
      this.board = await api.get(`boards/${this.board.slug}/`, { drawing: "false" });
    } catch (error) {
      if (!("status" in error)) throw error;
      return;
    }
    const idle = !this.sending && !this.#hand.busy && this.#state.text === this.#base.text;
    if (idle && this.board.cost < this.#state.cost) this.takeUpBest();
    this.#changed();
  }
}
