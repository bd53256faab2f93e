// A loop's rows, run by run, under the counterexamples that the player has been shown.

import { button, fill, h, sign, unseen } from "../dom.js";
import { shortValue } from "../words.js";
import { Memory } from "./memory.js";
import { wordsFor } from "./points.js";

const LONGEST_UNWRAPPED = 40;
const RESULTS = new Map([
  [true, { mark: "✓", word: "true", tone: "holds" }],
  [false, { mark: "✗", word: "false", tone: "breaks" }],
  [null, { mark: "?", word: "too large to tell", tone: "unknown" }],
]);

// For `diverges`, a row outside the set is no fault.
const PLACES = new Map([
  [true, { mark: "∞", word: "in the set", tone: "holds" }],
  [false, { mark: "", word: "outside the set", tone: "" }],
  [null, RESULTS.get(null)],
]);

function setValue(cell, text) {
  const shown = shortValue(text);
  // A grid wraps only between its rows.
  fill(
    cell,
    shown.startsWith("[[")
      ? shown.split(/(?<=\]) /).map((row, index) => [index > 0 && " ", h("span.grid-row", row)])
      : shown,
  );
  cell.title = text && shown !== text ? text : "";
  return cell;
}

const isArray = (text) => text?.startsWith("[");

export function valueCell(text) {
  const kind = isArray(text) ? (text.length > LONGEST_UNWRAPPED ? ".array.long" : ".array") : "";
  return setValue(h(`td${kind}`), text);
}

class Row {
  #result = h("td.result");
  #sides = [h("td.side.left"), h("td.side.right")];

  constructor(columns, iteration, values) {
    Object.assign(this, { iteration, values });
    this.element = h(
      "tr",
      this.#result,
      h("th.pass", { scope: "row" }, iteration),
      columns.map((name) => valueCell(values[name])),
      this.#sides,
    );
  }

  show(preview) {
    const result = preview && "inside" in preview ? PLACES.get(preview.inside) : RESULTS.get(preview?.holds);
    this.element.className = result?.tone ?? "";
    fill(this.#result, result && [sign(result.mark), unseen(result.word)]);
    if (preview?.measure) this.#sides[0].textContent = preview.measure.map(shortValue).join(", ");
    else setValue(this.#sides[0], preview?.left);
    setValue(this.#sides[1], preview?.right);
  }
}

export class Rows {
  element = h("div.rows", { tabindex: 0, role: "group", "aria-label": "Rows" });
  #shown = [];
  #found = new Map();
  // The rows that `memory` can draw, in the table's order, and the place of the one that it does.
  #drawable = [];
  #drawn = 0;
  #isTable;
  #code;
  memory = new Memory((by) => this.#choose(this.#drawn + by));

  constructor({ kind, code }) {
    this.#isTable = kind === "table";
    this.#code = code;
    this.element.addEventListener("click", ({ target }) =>
      this.#choose(this.#drawable.findIndex((row) => row.element.contains(target))),
    );
    new ResizeObserver(() => this.#pinSides()).observe(this.element);
  }

  #runs(rows) {
    const runs = [];
    rows.forEach((row, index) => {
      const last = rows[index - 1];
      if (row.run !== last?.run || (this.#isTable && row.iteration !== last.iteration + 1)) runs.push([]);
      runs.at(-1).push(row);
    });
    return runs;
  }

  /** `broken` is the player's false assertions that came with a row. */
  draw(loop, broken, insertName) {
    const runs = this.#runs(loop.rows);
    const words = this.#isTable ? { group: "Stretch", row: "row" } : { group: "Run", row: wordsFor(loop).counter };
    // An array that never changes is shown once a run, which leaves room for what does change.
    const fixedArrays = loop.columns.filter((name) =>
      runs.every((run) => run.every(({ values }) => isArray(values[name]) && values[name] === run[0].values[name])),
    );
    const columns = loop.columns.filter((name) => !fixedArrays.includes(name));
    const inserter = (name, tabindex = 0) =>
      button(".column", () => insertName(name), { title: `Insert ${name}`, tabindex }, name);

    function group(kind, title, rows, index) {
      const arrays = fixedArrays.map((name) =>
        h("code", inserter(name, index ? -1 : 0), " = ", setValue(h("span"), rows[0].values[name])),
      );
      const heading = h("th", { scope: "rowgroup", colspan: columns.length + 4 }, h("div", title, arrays));
      return h(
        `tbody.${kind}`,
        (title || arrays.length > 0) && h("tr.group", heading),
        rows.map((row) => row.element),
      );
    }

    this.#found = new Map(
      broken.map(({ id, counterexample: { iteration, state } }) => [id, new Row(columns, iteration, state)]),
    );
    const groups = runs.map((run) => run.map((row) => new Row(columns, row.iteration, row.values)));
    this.#shown = groups.flat();
    const heading = (name) =>
      h(isArray(loop.rows[0].values[name]) ? "th.array" : "th", { scope: "col" }, inserter(name));
    fill(
      this.element,
      h(
        "table",
        h(
          "thead",
          h(
            "tr",
            h("th.result", { scope: "col" }, unseen("Result")),
            h("th.pass", { scope: "col" }, words.row),
            columns.map(heading),
            h("th.side.left", { scope: "col" }, "left side"),
            h("th.side.right", { scope: "col" }, "right side"),
          ),
        ),
        [...this.#found.values()].map((row, index) => group("found", !index && "Your counterexamples", [row], index)),
        groups.map((rows, index) => group("run", `${words.group} ${index + 1}`, rows, index)),
      ),
    );
    this.element.scrollTo(0, 0);
    this.show(null);

    for (const row of this.#found.values()) row.caption = "Your counterexample.";
    groups.forEach((rows, index) =>
      rows.forEach((row) => (row.caption = `${words.group} ${index + 1}, ${words.row} ${row.iteration}.`)),
    );
    this.#drawable = this.memory.prepare(loop, this.#code) ? [...this.#found.values(), ...this.#shown] : [];
    this.element.classList.toggle("drawable", this.#drawable.length > 0);
    // Some way into a run, its counters have parted.
    this.#choose(this.#found.size ? 0 : Math.min(2, groups[0].length >> 1));
  }

  #choose(place) {
    const chosen = this.#drawable[place];
    if (!chosen) return;
    this.#drawn = place;
    for (const row of this.#drawable) row.element.ariaCurrent = row === chosen ? "true" : null;
    this.memory.show(chosen.caption, chosen.values);
  }

  show(preview) {
    const rows = preview?.rows ?? [];
    const isMeasure = preview?.kind === "decreases";
    this.element.classList.toggle(
      "with-sides",
      isMeasure || rows.some((row) => row.left !== null || row.right !== null),
    );
    this.element.classList.toggle("with-measure", isMeasure);
    const heading = this.element.querySelector("thead .side.left");
    if (heading) heading.textContent = isMeasure ? "measure" : "left side";
    this.#shown.forEach((row, index) => row.show(rows[index]));
    for (const [id, row] of this.#found) row.show(preview?.counterexamples?.find((each) => each.id === id));
    this.#pinSides();
  }

  /** In a wide table the sides stay in view, unless they would cover most of it. */
  #pinSides() {
    const [left, right] = [...this.element.querySelectorAll("thead .side")].map(
      (cell) => cell.getBoundingClientRect().width,
    );
    this.element.style.setProperty("--right-side", `${right}px`);
    const { clientWidth, scrollWidth } = this.element;
    this.element.classList.toggle("pinned", scrollWidth > clientWidth && left + right < 0.45 * clientWidth);
  }
}
