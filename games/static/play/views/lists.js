// A list that the API gives a page at a time.

import * as api from "../api.js";
import { reporting } from "../announcing.js";
import { button, h } from "../dom.js";

/** Puts an entry in `list` for each of the page's `field`, and returns a button that brings the next page. */
export function paged(list, firstPage, entry, field = "results") {
  let next = null;
  const more = button(
    ".more",
    reporting(async () => {
      if (more.ariaDisabled) return;
      more.ariaDisabled = "true";
      add(await api.follow(next).finally(() => (more.ariaDisabled = null)));
    }),
    "Show more",
  );
  function add(page) {
    list.append(...page[field].map(entry));
    next = page.next;
    more.hidden = !next;
  }
  add(firstPage);
  return more;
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

/** Each level's title, by slug. A retired level is not listed, and goes by its slug, as does the `chosen` one. */
export async function levelTitles(chosen, route = "levels/") {
  const titles = new Map((await api.getAll(route)).map((level) => [level.slug, level.title]));
  return chosen && !titles.has(chosen) ? titles.set(chosen, chosen) : titles;
}
