// How a level's goal stands: what is missing, who proved it, or the run that breaks it.

import * as api from "../api.js";
import { reporting } from "../announcing.js";
import { button, h, saveFile } from "../dom.js";
import { badge, GOALS, playerLink } from "../words.js";
import { valueCell } from "./rows.js";
import { lineName } from "./lines.js";
import { cause, pathTrees } from "./paths.js";
import { failedStep, inputs, obligations } from "./step.js";

/** A plain link would not carry the token, and a practice level's proof is the player's own. */
async function downloadProof(slug) {
  saveFile(await api.file(`levels/${slug}/proof/`), `${slug}.c`);
}

function credit(level) {
  if (level.baseline_proves) return h("p", "The machine proves this goal alone. New assertions still count.");
  if (level.practice || !level.provers.length) return null;
  return h(
    "p",
    "Proved by ",
    level.provers.map(({ name }, index) => [index > 0 && ", ", playerLink(name)]),
    ".",
  );
}

function refutingRun({ inputs: given, line, text, rows }) {
  function table([loop, visits]) {
    const columns = Object.keys(visits[0].values);
    return h(
      "div.rows",
      { tabindex: 0, role: "group", "aria-label": `The run at loop ${loop}` },
      h(
        "table",
        h(
          "thead",
          h(
            "tr",
            h("th.pass", { scope: "col" }, `loop ${loop}`),
            columns.map((name) => h("th", { scope: "col" }, name)),
          ),
        ),
        h(
          "tbody",
          visits.map((row) =>
            h(
              "tr",
              h("th.pass", { scope: "row" }, row.iteration),
              columns.map((name) => valueCell(row.values[name])),
            ),
          ),
        ),
      ),
    );
  }
  return h(
    "div.refutation",
    h(
      "p",
      "The program is wrong. A real run breaks ",
      h("code", text),
      ` on line ${lineName(line)}`,
      given.length ? ", from these inputs:" : ".",
    ),
    inputs(given),
    [...Map.groupBy(rows, (row) => row.loop)].map(table),
  );
}

function gap(failure, loop, showBranches) {
  return h(
    "details",
    { ontoggle: (event) => showBranches(event.target.open ? failure.branches : null) },
    h("summary", "Why does the goal not follow yet?"),
    h("p.faint", "This row fits all that is proved, and still misses the goal. Say something that rules it out."),
    failedStep(failure, loop.number),
    cause(failure.cause),
    pathTrees(failure.paths),
  );
}

export function goalPanel(level, loop, showBranches) {
  const failure = level.goal === "open" && loop.obligations?.counterexample;
  return [
    h("div.card-head", h("h2", "The goal"), badge(GOALS[level.goal])),
    level.goal === "none" &&
      h("p.faint", `There is nothing ${level.termination === "none" ? "" : "else "}to prove here. Find what the machine has missed.`),
    level.goal_parts.map(({ text }) => h("p.goal-text", h("code", text))),
    level.source_hidden && level.goal !== "none" && h("p.faint", "Its text is hidden with the source."),
    level.refutation && refutingRun(level.refutation),
    loop.obligations &&
      ["open", "proved"].includes(level.goal) && [
        h("p.faint", "What is proved so far, taken together:"),
        obligations(loop.obligations, true),
      ],
    failure && gap(failure, loop, showBranches),
    level.goal === "proved" && credit(level),
    level.proof_available &&
      button(
        "",
        reporting(() => downloadProof(level.slug)),
        "Download the proof",
      ),
  ];
}
