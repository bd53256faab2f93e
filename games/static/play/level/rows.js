// A loop's rows, run by run, under the counterexamples that the player has been shown.

import { button, fill, h, sign, unseen } from "../dom.js";
import { shortValue } from "../words.js";

const RESULTS = new Map([
  [true, { mark: "✓", word: "true", tone: "holds" }],
  [false, { mark: "✗", word: "false", tone: "breaks" }],
  [null, { mark: "?", word: "too large to tell", tone: "unknown" }],
]);

function setValue(cell, text) {
  cell.textContent = shortValue(text);
  cell.title = text && cell.textContent !== text ? text : "";
  return cell;
}

export const valueCell = (text) => setValue(h(text?.startsWith("[") ? "td.array" : "td"), text);

class Row {
  #result = h("td.result");
  #sides = [h("td.side.left"), h("td.side.right")];

  constructor(columns, iteration, values) {
    this.element = h("tr", this.#result, h("th.pass", { scope: "row" }, iteration),
      columns.map((name) => valueCell(values[name])), this.#sides);
  }

  show(preview) {
    const result = RESULTS.get(preview?.holds);
    this.element.className = result?.tone ?? "";
    fill(this.#result, result && [sign(result.mark), unseen(result.word)]);
    setValue(this.#sides[0], preview?.left);
    setValue(this.#sides[1], preview?.right);
  }
}

export class Rows {
  element = h("div.rows", { tabindex: 0, role: "group", "aria-label": "Rows" });
  #shown = [];
  #found = new Map();
  #words;

  constructor(kind) {
    this.#words = kind === "table" ? { group: "Stretch", row: "row" } : { group: "Run", row: "pass" };
  }

  /** `broken` is the player's false assertions that came with a row. */
  draw(loop, broken, insertName) {
    const { columns } = loop;
    const group = (kind, title, rows) =>
      h(`tbody.${kind}`, h("tr.group", h("th", { scope: "rowgroup", colspan: columns.length + 4 }, h("span", title))),
        rows.map((row) => row.element));
    const column = (name) =>
      h("th", { scope: "col" }, button(".column", () => insertName(name), { title: `Insert ${name}` }, name));

    this.#found = new Map(broken.map(({ id, counterexample: found }) => [id, new Row(columns, found.iteration, found.state)]));
    this.#shown = loop.rows.map((row) => new Row(columns, row.iteration, row.values));
    const runs = [...Map.groupBy(this.#shown, (_, index) => loop.rows[index].run).values()];
    fill(this.element, h("table",
      h("thead", h("tr", h("th.result", { scope: "col" }, unseen("Result")), h("th.pass", { scope: "col" }, this.#words.row),
        columns.map(column),
        h("th.side.left", { scope: "col" }, "left side"), h("th.side.right", { scope: "col" }, "right side"))),
      broken.length > 0 && group("found", "Your counterexamples", [...this.#found.values()]),
      runs.map((rows, index) => group("run", `${this.#words.group} ${index + 1}`, rows))));
    this.element.scrollTo(0, 0);
    this.show(null);
  }

  show(preview) {
    const rows = preview?.rows ?? [];
    this.element.classList.toggle("with-sides", rows.some((row) => row.left !== null || row.right !== null));
    this.#shown.forEach((row, index) => row.show(rows[index]));
    for (const [id, row] of this.#found) row.show(preview?.counterexamples?.find((each) => each.id === id));
    this.#pinSides();
  }

  /** In a wide table the sides stay in view, unless they would cover most of it. */
  #pinSides() {
    const [left, right] = [...this.element.querySelectorAll("thead .side")].map((cell) => cell.getBoundingClientRect().width);
    this.element.style.setProperty("--right-side", `${right}px`);
    this.element.classList.toggle("pinned", left + right < 0.45 * this.element.clientWidth);
  }
}
