// One row's arrays, drawn with their indices and with the pointers and counters that point into them.

import { button, fill, h, sign } from "../dom.js";
import { count, shortValue } from "../words.js";
import { address, arraysOf, elements } from "./arrays.js";

const MOST_CELLS = 48;
const ESCAPES = { 0: "\\0", 9: "\\t", 10: "\\n", 32: "␣" };

const character = (code) => ESCAPES[code] ?? (code > 32 && code < 127 ? String.fromCharCode(code) : "");
const span = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
const marksAt = (marks, place) => marks.filter(({ at }) => at === place);
const labels = (marks, arrow) => marks.map(({ name, kind }) => h(`span.mark.${kind}`, sign(arrow), name));

/** The places to draw: the array's own, and the one before or after it if something points there. */
function places(length, marks) {
  const isMarked = (place) => marksAt(marks, place).length > 0;
  return span(isMarked(-1) ? -1 : 0, Math.min(isMarked(length) ? length : length - 1, MOST_CELLS - 1));
}

function cell(value, isText, marks = [], inside = null) {
  if (value === undefined) return h("td.outside");
  const glyph = isText && character(Number(value));
  return h(marks.length ? "td.cell.marked" : "td.cell", glyph ? [glyph, h("small", value)] : shortValue(value), inside);
}

const indices = (shown) =>
  h(
    "tr.indices",
    h("td"),
    shown.map((place) => h("th", { scope: "col" }, place)),
  );
const arrows = (shown, marks) =>
  h(
    "tr.marks",
    h("td"),
    shown.map((place) => h("td", labels(marksAt(marks, place), "↑"))),
  );

const countersIn = (names, values) => names.map((name) => ({ name, kind: "counter", at: Number(values[name] || NaN) }));

function pointersIn(pointers, values) {
  const here = pointers.filter(({ name, starts }) => starts.includes(address(values[name]).start));
  return here.map(({ name }) => ({ name, kind: "pointing", at: address(values[name]).offset }));
}

function strip({ columns, texts, pointers, counters }, values) {
  const { length } = elements(values[columns[0]]);
  const marks = [...pointersIn(pointers, values), ...countersIn(counters[0], values)];
  const shown = places(length, marks);
  const line = (name, cells = elements(values[name]) ?? []) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      shown.map((place) => cell(cells[place], texts.includes(name), marksAt(marks, place))),
    );
  const drawn = [indices(shown), columns.map((name) => line(name)), arrows(shown, marks)];
  return { drawn, length, missed: marks.filter(({ at }) => !shown.includes(at)) };
}

/** A pointer to a row starts at `m`, and one to an element at `m[0]`. */
function grid({ columns: [name], pointers, counters }, values) {
  const rows = elements(values[name]);
  const width = rows[0]?.length ?? 0;
  const { true: toCells = [], false: toRows = [] } = Object.groupBy(pointersIn(pointers, values), (each) =>
    address(values[each.name]).start.endsWith("[0]"),
  );
  const [down, across] = [[...toRows, ...countersIn(counters[0], values)], countersIn(counters[1], values)];
  const shown = places(width, across);
  function line(row) {
    function one(place) {
      const pointing = marksAt(toCells, row * width + place);
      const crossing = marksAt(down, row).length ? marksAt(across, place) : [];
      return cell(rows[row]?.[place], false, [...pointing, ...crossing], labels(pointing, "↑"));
    }
    return h(
      "tr",
      h("th", { scope: "row" }, `${name}[${row}]`),
      shown.map(one),
      h("td.beside", labels(marksAt(down, row), "←")),
    );
  }
  const drawn = [indices(shown), places(rows.length, down).map(line), arrows(shown, across)];
  return { drawn, length: rows.length, missed: toCells.filter(({ at }) => at < 0 || at >= rows.length * width) };
}

function drawing(array, values) {
  if (!elements(values[array.columns[0]])) return h("p.faint", `${array.columns[0]} has no value here.`);
  const { drawn, length, missed } = (array.isGrid ? grid : strip)(array, values);
  const nowhere = array.pointers.filter(({ name }) => ["NULL", "unset"].includes(values[name]));
  const notes = [...missed, ...nowhere].map(({ name }) => `${name} is ${shortValue(values[name])}.`);
  if (length > MOST_CELLS) notes.unshift(`The first ${MOST_CELLS} of ${count(length, "element")}.`);
  if (!length) notes.unshift("It is empty.");
  return h(
    "div.drawing",
    h("table", { "aria-label": array.columns.join(", ") }, drawn),
    notes.length > 0 && h("p.faint", notes.join(" ")),
  );
}

export class Memory {
  #arrays = [];
  #caption = h("span");
  #drawings = h("div.drawings", { tabindex: 0, role: "group", "aria-label": "Arrays" });

  /** `move` chooses the row so many after this one. */
  constructor(move) {
    const mover = (by, label, mark) => button(".key", () => move(by), { "aria-label": label }, mark);
    const head = h(
      "div.memory-head",
      this.#caption,
      mover(-1, "Draw the row before", "←"),
      mover(1, "Draw the next row", "→"),
    );
    this.element = h("div.memory", head, this.#drawings);
  }

  /** Gives whether the loop has anything to draw. */
  prepare(loop, code) {
    this.#arrays = arraysOf(loop, code);
    this.element.hidden = !this.#arrays.length;
    return !this.element.hidden;
  }

  show(caption, values) {
    fill(this.#caption, h("strong", caption), " Click any row to draw it.");
    fill(
      this.#drawings,
      this.#arrays.map((array) => drawing(array, values)),
    );
  }
}
