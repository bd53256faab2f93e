// What a visitor sees first.

import { showRegistration, showSignIn } from "../account.js";
import { reporting } from "../announcing.js";
import { button, h, sign } from "../dom.js";
import { session } from "../session.js";

const STEPS = [
  ["Read the rows", "A loop has been run for you. Each row is its state at the top of one pass."],
  ["Say what never changes", "Type a rule that every row obeys. Rows turn green or red as you go."],
  ["Beat the machine", "A solver checks your rule. If it is proved, and the machine missed it, you score."],
];

function example() {
  const row = (n) => h("tr.holds", h("td.result", sign("✓")), h("td", n), h("td", 2 * n + 1), h("td", n * n));
  return h(
    "figure.card.example",
    { "aria-label": "An example: total equals n times n on every row" },
    h(
      "div.rows",
      h(
        "table",
        h(
          "thead",
          h(
            "tr",
            h("td"),
            ["n", "odd", "total"].map((name) => h("th", name)),
          ),
        ),
        h("tbody", [0, 1, 2, 3, 4, 5].map(row)),
      ),
    ),
    h("figcaption", h("code", "total == n * n"), h("span.badge.good", sign("✓"), "True on every row")),
  );
}

export function welcomeView() {
  const start = button(
    ".primary.large",
    reporting(async () => {
      await session.ensurePlayer();
      session.dispatchEvent(new Event("switch"));
    }),
    "Play as a guest",
  );
  const content = h(
    "div.welcome",
    h(
      "section.hero",
      h(
        "div",
        h("h1", "Find what the machine missed."),
        h(
          "p",
          "Every loop keeps a secret: something that stays true however often it runs. Spot it, and you help to prove the program right.",
        ),
        start,
        h(
          "p.aside",
          button(".link", showRegistration, "Choose a name"),
          button(".link", showSignIn, "I have an account"),
        ),
      ),
      example(),
    ),
    h(
      "ol.how",
      STEPS.map(([title, words]) => h("li.card", h("h2", title), h("p", words))),
    ),
  );
  return { content, focus: start };
}
