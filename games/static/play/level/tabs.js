// One tab for each loop, and for each function's entry and exit.

import { button, h } from "../dom.js";
import { lineName } from "./lines.js";
import { pointName } from "./points.js";

export class Tabs {
  #tabs;
  #panel;

  constructor(level, panel, choose) {
    const tab = ({ number, line }) =>
      button(
        ".tab",
        () => choose(number),
        { role: "tab", id: `tab-${number}`, "aria-controls": panel.id },
        pointName(level, number),
        line && h("small", ` line ${lineName(line)}`),
      );
    this.#panel = panel;
    this.#tabs = new Map(level.loops.map((loop) => [loop.number, tab(loop)]));
    const tabs = [...this.#tabs.values()];
    function onkeydown(event) {
      const here = tabs.indexOf(event.target);
      const there = { ArrowLeft: here - 1, ArrowRight: here + 1, Home: 0, End: -1 }[event.key];
      if (there === undefined) return;
      event.preventDefault();
      tabs.at(there % tabs.length).focus();
      tabs.at(there % tabs.length).click();
    }
    this.element = h("div.tabs", { role: "tablist", "aria-label": "Loops", onkeydown }, tabs);
    panel.role = "tabpanel";
  }

  show(chosen) {
    for (const [number, tab] of this.#tabs) {
      tab.ariaSelected = String(number === chosen);
      tab.tabIndex = number === chosen ? 0 : -1;
    }
    this.#panel.setAttribute("aria-labelledby", `tab-${chosen}`);
  }
}
