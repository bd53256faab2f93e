// The box in which an assertion is typed, and what the preview says of it.

import { button, fill, h, redraw, sign } from "../dom.js";
import { clipped, count } from "../words.js";
import { question, wordsFor } from "./points.js";

const KEYS = ["==", "<=", "+", "-", "*", "&&", "||", "==>"];
const OPENING = /^\s*(?:decreases|diverges|requires|ensures)\b\s*/;
const SHOWN_AROUND_FAULT = 18;
// Names that an assertion can hold as they are. Any other goes in backticks.
const BARE = /^(?:(?:\*|::|\\)?[a-z_]\w*(?:(?:->|\.)[a-z_]\w*)*|(?:\\at|orig|address)\(.*\))$/i;
const RESERVED = /^(?:and|or|not|mod|implies|iff|forall|exists)$/i;

/** The text around a fault, with carets under it. The API counts characters, where a string counts UTF-16 units. */
function pointer(text, { column, width }) {
  const characters = [...text];
  const [start, end] = [column - 1, column - 1 + Math.min(width, 2 * SHOWN_AROUND_FAULT)];
  const from = Math.max(0, start - SHOWN_AROUND_FAULT);
  const before = (from ? "…" : "") + characters.slice(from, start).join("");
  const fault = characters.slice(start, end).join("") || " ";
  const after = clipped(characters.slice(end, end + SHOWN_AROUND_FAULT + 1).join(""), SHOWN_AROUND_FAULT);
  const carets = " ".repeat([...before].length) + "^".repeat([...fault].length);
  return h("pre.pointer", { "aria-hidden": "true" }, before, h("mark", fault), after, "\n", h("span.carets", carets));
}

function tally({ kind, rows, counterexamples = [], translations }, point) {
  const { step } = wordsFor(point);
  const all = [...counterexamples, ...rows];
  const broken = all.filter((row) => row.holds === false).length;
  const unknown = all.filter((row) => row.holds === null).length;
  const inside = rows.filter((row) => row.inside).length;
  const [bad, good] = {
    decreases: [`Does not fall properly on ${count(broken, ...step)}`, `Falls on every ${step[0]} shown`],
    diverges: [null, `${inside} of ${count(all.length, "row")} are in this set`],
  }[kind] ?? [`False on ${broken} of ${count(all.length, "row")}`, `True on all ${count(all.length, "row")}`];
  const summary = broken
    ? h("p.tally.bad", sign("✗"), bad)
    : unknown
      ? h("p.tally.wait", sign("?"), `Too large to work out on ${unknown} of ${count(all.length, "row")}`)
      : h(...(kind === "diverges" ? ["p.tally.info", sign("∞")] : ["p.tally.good", sign("✓")]), good);
  return [summary, h("p.english", `“${clipped(translations.english, 200)}”`)];
}

export class Composer {
  #feedback = h("div.feedback", { id: "feedback", role: "status" });
  #label = h("label", { for: "assertion" });
  #openings = h("span.openings");
  #point;
  #fault = null;
  // Whether the text is selected only because it has just been submitted.
  #sent = false;
  #onChange;
  #earlier;
  // How far back the arrow keys have gone, and what was being typed before they did.
  #recalled = -1;
  #draft = "";

  constructor({ onChange, onSubmit, earlier }) {
    this.#onChange = onChange;
    this.#earlier = earlier;
    this.input = h("input", {
      id: "assertion",
      autocomplete: "off",
      autocapitalize: "off",
      autocorrect: "off",
      spellcheck: "false",
      enterkeyhint: "send",
      "aria-describedby": "feedback",
      oninput: () => this.#changed(),
      onkeydown: (event) => this.#recall(event),
    });
    const onsubmit = (event) => {
      event.preventDefault();
      if (this.#fault?.text === this.text) this.#selectFault();
      else if (this.text.trim()) onSubmit(this.text);
      else this.input.focus();
    };
    const help = button(".link", () => document.getElementById("help").showModal(), "Syntax help");
    this.element = h(
      "form.composer",
      { onsubmit },
      this.#label,
      h("div.entry", this.input, h("button.primary", "Submit")),
      h(
        "div.keys",
        this.#openings,
        KEYS.map((key) => button(".key", () => this.#insert(key), { tabindex: -1 }, key)),
        help,
      ),
      this.#feedback,
    );
  }

  get text() {
    return this.input.value;
  }

  set text(value) {
    this.input.value = value;
    this.#changed();
  }

  /** Asks what this loop, entry or exit is asked. */
  aimAt(point) {
    const { clauses, endings } = wordsFor(point);
    const key = (word, act) => button(".key", act, { tabindex: -1 }, word);
    this.#point = point;
    this.#label.textContent = question(point);
    redraw(this.#openings, point.number, () => [
      [...clauses, ...(point.termination ? endings : [])].map((word) => key(word, () => this.#begin(word))),
      point.columns.includes("\\result") && key("\\result", () => this.#insert("\\result")),
    ]);
  }

  /** The text stays, so that the rows go on showing it. Typing replaces it, and a click adds to it. */
  markSent() {
    this.input.setSelectionRange(0, this.text.length);
    this.#sent = true;
  }

  offer(text) {
    this.text = text;
    this.input.focus();
  }

  insertName(name) {
    this.#insert(BARE.test(name) && !RESERVED.test(name) ? name : `\`${name}\``);
  }

  #begin(word) {
    this.offer(`${word} ${this.text.replace(OPENING, "")}`);
  }

  #insert(piece) {
    const { length } = this.text;
    if (this.#sent && this.input.selectionEnd - this.input.selectionStart === length)
      this.input.setSelectionRange(length, length);
    const { selectionStart: start, selectionEnd: end } = this.input;
    const gap = /[^\s([]$/.test(this.text.slice(0, start)) ? " " : "";
    this.input.setRangeText(gap + piece, start, end, "end");
    this.input.focus();
    this.#changed();
  }

  #changed() {
    this.#sent = false;
    this.#recalled = -1;
    this.#onChange();
  }

  #recall(event) {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    if (this.#recalled < 0) this.#draft = this.text;
    const texts = [...new Set(this.#earlier())].filter((text) => text !== this.#draft);
    const place = Math.max(-1, Math.min(this.#recalled + step, texts.length - 1));
    this.text = texts[place] ?? this.#draft;
    this.#recalled = place;
  }

  #selectFault() {
    const { text, invalid } = this.#fault;
    const offset = (characters) => [...text].slice(0, characters).join("").length;
    this.input.focus();
    this.input.setSelectionRange(offset(invalid.column - 1), offset(invalid.column - 1 + invalid.width));
  }

  /** Takes what a `Previewer` shows. */
  show(preview) {
    this.#fault = preview?.invalid ? preview : null;
    this.input.ariaInvalid = this.#fault && "true";
    // A word that has only begun a move is no fault yet.
    if (!preview || (this.#fault && !preview.text.replace(OPENING, ""))) {
      fill(this.#feedback, h("p.faint", wordsFor(this.#point).advice));
    } else if (preview.invalid) {
      const { column, cause, fix } = preview.invalid;
      fill(this.#feedback, pointer(preview.text, preview.invalid), h("p.fault", `Column ${column}: ${cause} ${fix}`));
    } else {
      fill(
        this.#feedback,
        preview.trouble ? h("p.tally.wait", sign("!"), preview.trouble) : tally(preview, this.#point),
      );
    }
  }
}
