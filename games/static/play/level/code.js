// C, highlighted, with the loops, the goal and the branches of a failed step marked in words.

import { button, fill, h } from "../dom.js";
import { linesOf, placeOf } from "./lines.js";
import { wordsFor } from "./points.js";

const KEYWORDS = `if else while for do return break continue goto switch case default sizeof struct typedef enum const
  static extern void bool _Bool char short int long signed unsigned assert assume`.split(/\s+/);
const TOKENS = new RegExp(
  [
    String.raw`(?<contract>/\*@[^]*?(?:\*/|$)|//@[^\n]*)`,
    String.raw`(?<comment>/\*[^]*?(?:\*/|$)|//[^\n]*)`,
    String.raw`(?<literal>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|\d\w*)`,
    String.raw`(?<keyword>#[ \t]*\w+|\\\w+|(?:${KEYWORDS.join("|")})\b)`,
    String.raw`\w+|[^\w/"'#\\]+|[^]`,
  ].join("|"),
  "g",
);

/** The source as lines, each a list of strings and coloured spans. */
function highlightedLines(source) {
  const lines = [[]];
  for (const { 0: token, groups } of source.matchAll(TOKENS)) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    token.split("\n").forEach((piece, index) => {
      if (index) lines.push([]);
      if (piece) lines.at(-1).push(kind ? h(`span.${kind}`, piece) : piece);
    });
  }
  return lines;
}

export class Listing {
  #lines;
  #loops;

  constructor(level, chooseLoop) {
    const texts = linesOf(level.code);
    const indents = texts.map((line) => line.match(/^\s*/)[0].replaceAll("\t", "    ").length);
    this.#loops = level.loops;
    this.#lines = highlightedLines(texts.join("\n")).map((tokens, index) => {
      const loops = level.loops.filter((loop) => loop.line === index + 1);
      const goal = level.goal_parts.some((part) => part.line === index + 1);
      const several = level.loops.length > 1;
      function loopTag(loop) {
        const words = `${wordsFor(loop).mark} ${loop.kind}${several && loop.kind === "loop" ? ` ${loop.number}` : ""}`;
        return several ? button(".tag.loop-tag", () => chooseLoop(loop.number), words) : h("span.tag.loop-tag", words);
      }
      const text = h("code", tokens, loops.map(loopTag), goal && h("span.tag.goal-tag", "◎ goal"), h("span.branches"));
      // A line that wraps hangs under its own indentation.
      text.style.setProperty("--hang", `${Math.min(indents[index], 16) + 4}ch`);
      return h(`div.line${goal ? ".goal-line" : ""}`, h("span.line-number", placeOf(index + 1).number || ""), text);
    });
    // Code that is not reached leaves blank lines, of which one is enough.
    const shown = this.#lines.filter((_, index) => texts[index].trim() || texts[index - 1]?.trim());
    this.element = h("div.listing", { tabindex: 0, role: "group", "aria-label": "Source code" }, shown);
  }

  showLoop(number) {
    const at = this.#loops.find((loop) => loop.number === number).line;
    this.#lines.forEach((line, index) => line.classList.toggle("loop-line", index + 1 === at));
    const line = this.#lines[at - 1];
    // It may not be laid out yet.
    requestAnimationFrame(() => line && this.element.scrollTo(0, line.offsetTop - this.element.clientHeight / 2));
  }

  showBranches(branches) {
    this.#lines.forEach((line, index) => {
      const here = branches.filter((branch) => branch.line === index + 1);
      line.classList.toggle("branch-line", here.length > 0);
      fill(
        line.querySelector(".branches"),
        here.map(({ taken }) => h("span.tag.branch-tag", `→ ${taken}`)),
      );
    });
  }
}
