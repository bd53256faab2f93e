// A board's clauses and the player's assignment, with its cost kept up to date flip by flip. Variables count from 0.
// It sends "change".

const MOST_UNDONE = 500;

export class BoardState extends EventTarget {
  cost = 0;
  hardBroken = 0;
  /** The clauses that are broken. */
  conflicts = new Set();
  #done = [];
  #undone = [];

  constructor({ clauses, layout, settled, assignment, names, labels }) {
    super();
    Object.assign(this, { clauses, names, labels });
    this.values = Uint8Array.from(assignment, Number);
    this.x = Float32Array.from(layout, (place) => place[0]);
    this.y = Float32Array.from(layout, (place) => place[1]);
    this.open = Uint8Array.from(settled, (each) => each === "0");
    this.shown = [...this.open.keys()].filter((variable) => this.open[variable]);
    this.trueCounts = new Int32Array(clauses.length);
    // A clause with no open variable has no place, and one that a settled variable meets is not drawn.
    this.clauseX = new Float32Array(clauses.length).fill(NaN);
    this.clauseY = new Float32Array(clauses.length).fill(NaN);
    this.idle = new Uint8Array(clauses.length);
    this.uses = layout.map(() => []);
    clauses.forEach(({ literals }, clause) => this.#add(literals, clause));
  }

  #add(literals, clause) {
    let [x, y, open] = [0, 0, 0];
    for (const literal of literals) {
      const variable = Math.abs(literal) - 1;
      this.uses[variable].push(literal > 0 ? clause : ~clause);
      if (this.holds(literal)) this.trueCounts[clause]++;
      if (this.open[variable]) [x, y, open] = [x + this.x[variable], y + this.y[variable], open + 1];
      else if (this.holds(literal)) this.idle[clause] = 1;
    }
    // Clauses over the same variables are turned apart by the golden angle.
    const [angle, aside] = [clause * 2.4 - Math.PI / 2, open === 1 ? 0.5 : 0.1];
    // A variable's name is written below it, so a clause of its own goes above.
    const down = open === 1 && this.names ? -Math.abs(Math.sin(angle)) : Math.sin(angle);
    this.clauseX[clause] = x / open + aside * Math.cos(angle);
    this.clauseY[clause] = y / open + aside * down;
    if (!this.trueCounts[clause]) this.#count(clause, 1);
  }

  #count(clause, sign) {
    const { weight } = this.clauses[clause];
    if (weight === null) this.hardBroken += sign;
    else this.cost += sign * weight;
    if (sign < 0) this.conflicts.delete(clause);
    else if (weight !== 0) this.conflicts.add(clause);
  }

  holds(literal) {
    return this.values[Math.abs(literal) - 1] === Number(literal > 0);
  }

  get text() {
    return this.values.join("");
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  nameOf(variable) {
    return this.names?.[variable] ?? `x${variable + 1}`;
  }

  /** The open variables within `radius` of a place, the nearest first. */
  near(x, y, radius) {
    const distance = (variable) => Math.hypot(this.x[variable] - x, this.y[variable] - y);
    const boxed = (each) => Math.abs(this.x[each] - x) <= radius && Math.abs(this.y[each] - y) <= radius;
    return this.shown.filter((each) => boxed(each) && distance(each) <= radius).sort((a, b) => distance(a) - distance(b));
  }

  /** One step, which can be undone. */
  flip(variables) {
    if (!variables.length) return;
    this.#done = [...this.#done.slice(-MOST_UNDONE), variables];
    this.#undone = [];
    this.#apply(variables);
  }

  become(text) {
    this.flip([...this.values.keys()].filter((variable) => this.values[variable] !== Number(text[variable])));
  }

  undo() {
    if (this.canUndo) this.#apply(this.#undone[this.#undone.push(this.#done.pop()) - 1]);
  }

  redo() {
    if (this.canRedo) this.#apply(this.#done[this.#done.push(this.#undone.pop()) - 1]);
  }

  #apply(variables) {
    for (const variable of variables) {
      const value = (this.values[variable] ^= 1);
      for (const use of this.uses[variable]) {
        const clause = use < 0 ? ~use : use;
        if (Number(use >= 0) === value) {
          if (this.trueCounts[clause]++ === 0) this.#count(clause, -1);
        } else if (--this.trueCounts[clause] === 0) this.#count(clause, 1);
      }
    }
    this.dispatchEvent(new Event("change"));
  }
}
