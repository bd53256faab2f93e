// What the player's tool does: flipping a variable, choosing a clause, or painting. It sends "change".

import * as api from "../api.js";
import { reporting } from "../announcing.js";
import { session } from "../session.js";
import { count, number } from "../words.js";

export const MOVE = { name: "move", description: "Drag to move. Tap a variable to flip it, or a rule to read it." };
// These two need no server.
const SETS = { true: 1, false: 0 };
const REACH_PIXELS = 26;
// A tap on a board that is smaller than this would flip a variable that nobody aimed at, so it zooms in.
const TAPPABLE_SCALE = 16;
const BUSY_TRIES = 8;

export class Hand extends EventTarget {
  tool = MOVE;
  busy = false;
  /** What the last stroke did, in words. */
  note = "";
  #radii = new Map();
  #last = null;
  #slug;
  #state;
  #stage;

  constructor(slug, state, stage) {
    super();
    [this.#slug, this.#state, this.#stage] = [slug, state, stage];
  }

  get paints() {
    return this.tool !== MOVE && !this.busy;
  }

  /** In units of the layout. A solver's starts where one dab is about two thirds of its limit. */
  get radius() {
    return this.#radii.get(this.tool) ?? Math.round(Math.sqrt((this.tool.most ?? 5) / 4.7));
  }

  set radius(value) {
    this.#radii.set(this.tool, value);
  }

  take(tool) {
    this.tool = tool;
    this.#tell("");
  }

  #tell(note) {
    this.note = note;
    this.#stage.refresh();
    this.dispatchEvent(new Event("change"));
  }

  choose(clause) {
    this.#stage.marks.clause = clause;
    this.#tell(this.note);
  }

  flip(variable) {
    if (this.busy) return;
    const before = this.#state.cost;
    this.#state.flip([variable]);
    this.#tell(`${this.#state.nameOf(variable)} is now ${this.#state.values[variable]}. ${this.#change(before)}`);
  }

  #change(before) {
    const { cost } = this.#state;
    return cost === before ? "The cost is the same." : `The cost ${cost < before ? "fell" : "rose"} by ${number(Math.abs(cost - before))}.`;
  }

  tap({ x, y }) {
    const [state, { scale }] = [this.#state, this.#stage.camera];
    if (scale < TAPPABLE_SCALE) return this.#stage.look({ x, y, scale: Math.max(scale * 3, TAPPABLE_SCALE) });
    const [variable] = state.near(x, y, REACH_PIXELS / scale);
    // A variable wins over a rule that is about as near.
    let least = variable === undefined ? REACH_PIXELS / scale : Math.hypot(state.x[variable] - x, state.y[variable] - y) - 0.2;
    let clause = null;
    for (const each of state.clauses.keys()) {
      const distance = Math.hypot(state.clauseX[each] - x, state.clauseY[each] - y);
      if (distance < least && this.#stage.draws(each)) [least, clause] = [distance, each];
    }
    if (clause === null && variable !== undefined) this.flip(variable);
    else this.choose(clause);
  }

  hover(place) {
    const brush = place && this.paints ? { ...place, radius: this.radius } : null;
    if (brush || this.#stage.marks.brush) this.#stage.refresh();
    this.#stage.marks.brush = brush;
  }

  paint(place) {
    const { variables } = this.#stage.marks;
    const from = this.#last ?? place;
    const dabs = Math.min(Math.ceil((2 * Math.hypot(place.x - from.x, place.y - from.y)) / this.radius), 40) || 1;
    for (let dab = 1; dab <= dabs; dab++) {
      const [x, y] = ["x", "y"].map((axis) => from[axis] + ((place[axis] - from[axis]) * dab) / dabs);
      for (const each of this.#state.near(x, y, this.radius)) if (variables.size < (this.tool.most ?? Infinity)) variables.add(each);
    }
    this.#last = place;
    this.hover(place);
    this.#tell(variables.size === this.tool.most ? `The brush is full, at ${count(variables.size, "variable")}.` : count(variables.size, "variable"));
  }

  cancel(note = "") {
    this.#stage.marks.variables.clear();
    [this.#last, this.#stage.marks.brush, this.busy] = [null, null, false];
    this.#tell(note);
  }

  finish = reporting(async () => {
    const [state, tool, variables] = [this.#state, this.tool, [...this.#stage.marks.variables]];
    const before = state.cost;
    if (!variables.length) return this.cancel();
    let note = "";
    try {
      if (tool.name in SETS) state.flip(variables.filter((each) => state.values[each] !== SETS[tool.name]));
      else note = await this.#solve(tool, variables);
      note = `${count(variables.length, "variable")}. ${this.#change(before)} ${note}`;
    } finally {
      this.cancel(note);
    }
  });

  async #solve(tool, variables) {
    this.busy = true;
    this.#tell("Solving…");
    await session.ensurePlayer();
    const body = { assignment: this.#state.text, variables: variables.map((each) => each + 1), brush: tool.name };
    for (let attempt = 1; ; attempt++) {
      try {
        const stroke = await api.post(`boards/${this.#slug}/paint/`, body);
        this.#state.become(stroke.assignment);
        if (stroke.timed_out) return "The solver ran out of time, so this may not be the best. Try a smaller stroke.";
        return stroke.optimal ? "No other values of these are better." : "";
      } catch (error) {
        if (error.status !== 429 || error.retryAfter > 1 || attempt === BUSY_TRIES) throw error;
        await new Promise((resolve) => setTimeout(resolve, 200 * attempt));
      }
    }
  }
}
