// A player's public profile.

import * as api from "../api.js";
import { h } from "../dom.js";
import { badge, clipped, date, gain, levelLink, number, VERDICTS } from "../words.js";
import { paged, titlesOf } from "./lists.js";

export async function profileView({ name }) {
  const titles = titlesOf(await api.getAll("levels/"));
  const level = (slug) => h("a", { href: levelLink(slug) }, titles.get(slug) ?? slug);
  const figure = (amount, words) => h("li.card", h("strong", amount), " ", words);
  const entry = (each) =>
    h(
      "li",
      badge(VERDICTS.novel),
      h("div", h("code", clipped(each.text, 400)), h("p.faint", level(each.level), ` · ${date(each.created_at)}`)),
      gain(each),
    );
  const list = h("ol.card.entries");
  const path = `players/${encodeURIComponent(name)}/`;
  const { page: profile, more } = await paged(list, path, {}, { size: 100, entry, field: "assertions" });
  const proved = profile.proved_levels;
  const content = h(
    "div.page",
    h(
      "header.page-head",
      h("div", h("p.eyebrow", `Joined ${date(profile.joined_at)}`), h("h1", h("bdi", profile.name))),
    ),
    h(
      "ul.figures",
      figure(number(profile.points), "points"),
      figure(number(profile.beyond), "beyond machines"),
      figure(profile.rank ? `#${profile.rank}` : "–", "rank"),
      figure(number(proved.length), proved.length === 1 ? "level proved" : "levels proved"),
      profile.boards.points > 0 && figure(number(profile.boards.points), "points on boards"),
    ),
    proved.length > 0 &&
      h(
        "p",
        "Proved: ",
        proved.map((slug, index) => [index > 0 && ", ", level(slug)]),
      ),
    h("h2", "Novel assertions"),
    profile.assertions.length ? [list, more] : h("p.faint", "None yet."),
  );
  return { title: profile.name, content };
}
