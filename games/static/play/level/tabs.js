// One tab a loop.

import { button, h } from "../dom.js";
import { lineName } from "./lines.js";

export class Tabs {
  #tabs;
  #panel;

  constructor(loops, panel, choose) {
    const tab = ({ number, name, line }) =>
      button(
        ".tab",
        () => choose(number),
        { role: "tab", id: `tab-${number}`, "aria-controls": panel.id },
        name || `loop ${number}`,
        line && h("small", ` line ${lineName(line)}`),
      );
    this.#panel = panel;
    this.#tabs = new Map(loops.map((loop) => [loop.number, tab(loop)]));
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
