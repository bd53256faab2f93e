// How a level's goal stands: what is missing, who proved it, or the run that breaks it.

import * as api from "../api.js";
import { reporting } from "../announcing.js";
import { button, h, saveFile } from "../dom.js";
import { badge, GOALS, playerLink } from "../words.js";
import { valueCell } from "./rows.js";
import { lineName } from "./lines.js";
import { cause, pathTrees } from "./paths.js";
import { pointName } from "./points.js";
import { failedStep, inputs, obligations } from "./step.js";

/** A plain link would not carry the token, and a practice level's proof is the player's own. */
export function proofButton(level) {
  const download = async () => saveFile(await api.file(api.levelPath(level, "proof/")), `${level.slug}-proof.c`);
  return level.proof_available && button("", reporting(download), "Download the proof");
}

function credit(level) {
  if (level.baseline_proves)
    return h("p", "The machine proves this goal alone.", level.points_left > 0 && " New assertions still earn.");
  if (level.practice || !level.provers.length) return null;
  return h(
    "p",
    "Proved by ",
    level.provers.map(({ name }, index) => [index > 0 && ", ", playerLink(name)]),
    ".",
  );
}

function refutingRun({ inputs: given, line, text, rows }, level) {
  function table([loop, visits]) {
    const columns = Object.keys(visits[0].values);
    return h(
      "div.rows",
      { tabindex: 0, role: "group", "aria-label": `The run at ${pointName(level, loop)}` },
      h(
        "table",
        h(
          "thead",
          h(
            "tr",
            h("th.pass", { scope: "col" }, pointName(level, loop)),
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

function gap(failure, level, loop, showBranches) {
  return h(
    "details",
    { ontoggle: (event) => showBranches(event.target.open ? failure.branches : null) },
    h("summary", "Why does the goal not follow yet?"),
    h("p.faint", "This row fits all that is proved, and still misses the goal. Say something that rules it out."),
    failedStep(failure, level, loop.number),
    cause(failure.cause),
    pathTrees(failure.paths, loop),
  );
}

export function goalPanel(level, loop, showBranches) {
  // A loop that the goal does not directly follow has no gap of its own, and shows that of one that does.
  const gapAt =
    level.goal === "open" &&
    [loop, ...level.loops].find((each) => each.obligations && each.obligations.goal !== "holds");
  const failure = gapAt && gapAt.obligations.counterexample;
  const statuses = {
    ...loop.obligations,
    ...(level.goal === "open" && { goal: gapAt?.obligations.goal ?? "unknown" }),
  };
  return [
    h("div.card-head", h("h2", "The goal"), badge(GOALS[level.goal])),
    level.goal === "none" && h("p.faint", "There is nothing to prove here. Find what the machine has missed."),
    level.goal_parts.map(({ text }) => h("p.goal-text", h("code", text))),
    level.source_hidden && level.goal !== "none" && h("p.faint", "Its text is hidden with the source."),
    level.refutation && refutingRun(level.refutation, level),
    loop.obligations &&
      ["open", "proved"].includes(level.goal) && [
        h("p.faint", "What is proved so far, taken together:"),
        obligations(statuses, loop, true),
      ],
    failure && gap(failure, level, gapAt, showBranches),
    level.goal === "proved" && credit(level),
    proofButton(level),
  ];
}
