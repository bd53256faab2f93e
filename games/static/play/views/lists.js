// Lists that grow on request, and the menus that filter them.

import * as api from "../api.js";
import { reporting } from "../announcing.js";
import { button, fill, h } from "../dom.js";

/**
 * Fills `list` with an entry for each item, `size` more at a time. It is always read from the top, so an item that has
 * moved is neither lost nor shown twice, and the browser's history keeps its length for Back.
 */
export async function paged(list, path, query, { size, entry, field = "results" }) {
  let [wanted, reads] = [history.state?.[path] ?? size, 0];
  function grow() {
    history.replaceState({ ...history.state, [path]: (wanted = shown.page[field].length + size) }, "");
    return shown.read();
  }
  const shown = {
    more: button(".more", reporting(grow), "Show more"),
    async read() {
      const turn = ++reads;
      const page = await api.getPage(path, query, wanted, field);
      if (turn !== reads) return;
      shown.page = page;
      shown.more.hidden = !page.next;
      fill(list, page[field].map(entry));
    },
  };
  await shown.read();
  return shown;
}

/** A menu that puts its choice in the address, under `name`. `choices` are [value, words]. */
export function filter(label, name, choices, query) {
  function onchange(event) {
    const chosen = new URLSearchParams(query);
    chosen.set(name, event.target.value);
    chosen.set("by", name);
    location.hash = `${location.hash.split("?")[0]}?${chosen}`;
  }
  const options = choices.map(([value, words]) =>
    h("option", { value: value || true, selected: value === query.get(name) }, words),
  );
  return h("label.filter", h("span", label), h("select", { name, onchange, "aria-label": label }, options));
}

/** The menu that was just used, so that a keyboard stays on it when the view is drawn again. */
export const usedFilter = (content, query) =>
  [...content.querySelectorAll("select")].find((menu) => menu.name === query.get("by"));

/** The titles of levels or boards, by slug. A retired one is not listed, so the `chosen` one may go by its slug. */
export function titlesOf(listed, chosen) {
  const titles = new Map(listed.map(({ slug, title }) => [slug, title]));
  return chosen && !titles.has(chosen) ? titles.set(chosen, `${chosen} (retired)`) : titles;
}
