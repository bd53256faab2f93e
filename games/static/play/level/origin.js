// Where a level's code comes from, and its other versions.

import { h } from "../dom.js";
import { levelLink } from "../words.js";

export const whereFrom = (level) =>
  level.path && h("p.faint", h("code", level.path), level.function && [", function ", h("code", level.function)]);

const link = ({ slug }, words) => h("a", { href: levelLink(slug) }, words);

export function versionsNote(level) {
  const present = level.versions.at(-1);
  if (present.slug !== level.slug)
    return h(
      "p.card.note",
      `This is version ${level.version}, which is closed. `,
      link(present, "Play the present one."),
    );
  const earlier = level.versions
    .slice(0, -1)
    .map((each, place) => [place > 0 && ", ", link(each, `version ${each.version}`)]);
  return [
    level.retired && h("p.card.note", "This level is retired. It takes no more assertions, and its points stay."),
    earlier.length > 0 && h("p.faint", "Assertions on ", earlier, " have been played again on this one."),
  ];
}
