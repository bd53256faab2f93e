// Playing a board: its costs, the tools, the stage, and the rule in hand.

import * as api from "../api.js";
import { button, fill, h, redraw, sign } from "../dom.js";
import { boardLink, count, gain, number } from "../words.js";
import { listen } from "./gestures.js";
import { Hand, MOVE } from "./hand.js";
import { Sharing } from "./sharing.js";
import { Stage } from "./stage.js";
import { BoardState } from "./state.js";

const TOOL_NAMES = { move: "Hand", true: "Set to 1", false: "Set to 0" };
const LEGEND = [
  ["●", "a variable at 1"],
  ["○", "a variable at 0"],
  ["✕", "a conflict: a broken rule"],
  ["▪", "a rule that holds"],
  ["▣", "a hard rule"],
  ["―", "the rule wants 1"],
  ["┄", "the rule wants 0"],
];
const KEYS = "Arrow keys move, plus and minus zoom, N goes to the next conflict, Z undoes, and Enter paints the middle.";
const SHOWN_WISHES = 12;

const toolName = ({ name }) => TOOL_NAMES[name] ?? name[0].toUpperCase() + name.slice(1);

/** Hard ones first. Otherwise the nearest that has not been visited, so that the camera does not leap about. */
function conflictFinder(state, stage) {
  const visited = new Set();
  return () => {
    const placed = [...state.conflicts].filter((each) => !Number.isNaN(state.clauseX[each]));
    const hard = placed.filter((each) => state.clauses[each].weight === null);
    const wanted = hard.length ? hard : placed;
    if (wanted.every((each) => visited.has(each))) visited.clear();
    const distance = (each) => Math.hypot(state.clauseX[each] - stage.camera.x, state.clauseY[each] - stage.camera.y);
    const fresh = wanted.filter((each) => !visited.has(each));
    const next = fresh.length ? fresh.reduce((a, b) => (distance(b) < distance(a) ? b : a)) : null;
    visited.add(next);
    return next;
  };
}

function rule(state, hand, clause) {
  if (clause === null) return h("p.faint", "Tap a cross, or choose Next conflict, to read its rule.");
  const { literals, weight } = state.clauses[clause];
  const wish = (literal) => {
    const variable = Math.abs(literal) - 1;
    const words = `${state.nameOf(variable)} = ${Number(literal > 0)}`;
    if (!state.open[variable]) return h("li.faint", `${words} (settled at ${state.values[variable]})`);
    return h("li", button("", () => hand.flip(variable), { "aria-pressed": String(state.holds(literal)) }, words));
  };
  const broken = !state.trueCounts[clause];
  return [
    h("h2", sign(broken ? "✕ " : "▪ "), broken ? "A conflict" : "This rule holds", h("small.faint", weight === null ? " hard" : ` weight ${number(weight)}`)),
    state.labels && h("p", h("code", state.labels[clause])),
    h("p.faint", literals.length > 1 ? "It needs at least one of these:" : "It needs:"),
    h("ul.wishes", literals.slice(0, SHOWN_WISHES).map(wish), literals.length > SHOWN_WISHES && h("li.faint", `and ${literals.length - SHOWN_WISHES} more`)),
  ];
}

function costs(state, board) {
  const figure = (name, value, words) => h(`li.${name}`, h("strong", number(value)), h("span", words));
  return [
    figure("own-cost", state.cost, "your cost"),
    figure("best-cost", board.cost, board.practice ? "your best" : "shared best"),
    figure("machine-cost", board.machines.search, board.optimal ? "the least" : "machines"),
  ];
}

function standing(state, { board, sending, trouble }, last) {
  if (state.hardBroken) return ["bad", `✕ You are breaking ${count(state.hardBroken, "hard rule")}, so this cannot count. Mend it, or undo.`];
  if (trouble) return ["bad", trouble];
  if (board.state !== "ready") return ["plain", "This board is retired, and takes no more solutions."];
  if (sending) return ["plain", "Sending your improvement…"];
  if (state.cost > board.cost) return ["wait", `You are ${number(state.cost - board.cost)} above the best. Nothing is lost by trying.`];
  if (last?.verdict === "no-gain" && !board.practice) return ["info", "Someone else got there first."];
  if (last) return ["good", [last.verdict === "merged" ? "✓ Merged with others' work: a new best. " : "✓ A new best. ", gain(last)]];
  if (board.practice) return ["plain", "Bring the cost down as far as it goes."];
  return ["plain", board.points_left ? `${count(board.points_left, "point")} left down to the machines' cost, and five times the rate below it.` : "Every gain from here is beyond the machines."];
}

/** The next lesson, or else the first board with points left. */
async function onward(board) {
  const others = (await api.getAll("boards/")).filter((each) => each.slug !== board.slug);
  const lessons = others.filter((each) => board.lesson && each.lesson > board.lesson).sort((a, b) => a.lesson - b.lesson);
  const next = lessons[0] ?? others.find((each) => each.points_left > 0);
  return h("a.button.primary", { href: next ? boardLink(next.slug) : "#/boards" }, next ? `Next: ${next.title}` : "See the boards");
}

export async function boardView({ name, signal }) {
  const { clauses, layout, settled, names, labels, ...board } = await api.get(`boards/${encodeURIComponent(name)}/`);
  const state = new BoardState({ clauses, layout, settled, names, labels, assignment: board.assignment });
  const stage = new Stage(state, signal);
  const hand = new Hand(board.slug, state, stage);
  const sharing = new Sharing(board, state, hand, signal);
  const nextConflict = conflictFinder(state, stage);
  const next = board.practice && (await onward(board));
  let last = null;

  const unlessBusy = (action) => () => hand.busy || action();
  function jump() {
    const clause = nextConflict();
    hand.choose(clause);
    if (clause !== null) stage.visit(state.clauseX[clause], state.clauseY[clause]);
  }
  function paintMiddle() {
    if (!hand.paints) return;
    hand.paint(stage.camera);
    hand.finish();
  }
  const [undo, redo] = [unlessBusy(() => state.undo()), unlessBusy(() => state.redo())];
  const tools = [MOVE, ...board.brushes].map((tool) => [tool, button("", unlessBusy(() => hand.take(tool)), toolName(tool))]);
  const size = h("input", { type: "range", min: 0.5, max: 18, step: 0.5, oninput: () => (hand.radius = Number(size.value)) });
  const parts = {
    costs: h("ul.costs"),
    size: h("label.size", "Size", size),
    about: h("p.faint.about"),
    standing: h("p.standing", { role: "status" }),
    note: h("p.stroke-note", { role: "status" }),
    rule: h("section.card.rule", { "aria-label": "The chosen rule", "aria-live": "polite" }),
    undo: button("", undo, sign("↶ "), "Undo"),
    redo: button("", redo, sign("↷ "), "Redo"),
    back: button("", unlessBusy(() => sharing.takeUpBest()), "Go to the best"),
    finished: h("section.card.finished.good", h("h2", sign("✓ "), board.lesson ? "Lesson done" : "Solved"), h("p"), next),
  };

  function update() {
    const [now, { clause }] = [sharing.board, stage.marks];
    redraw(parts.costs, [state.cost, now.cost, now.machines], () => costs(state, now));
    for (const [tool, element] of tools) element.ariaPressed = String(tool === hand.tool);
    [parts.size.hidden, size.value] = [hand.tool === MOVE, hand.radius];
    fill(parts.about, hand.tool.description, hand.tool.most && ` Up to ${number(hand.tool.most)} at a time.`);
    const [tone, words] = standing(state, sharing, last);
    parts.standing.className = `standing ${tone}`;
    redraw(parts.standing, [String(words), last?.id], () => words);
    redraw(parts.note, hand.note, () => hand.note);
    const focused = [...parts.rule.querySelectorAll("button")].indexOf(document.activeElement);
    redraw(parts.rule, [clause, clauses[clause]?.literals.map((each) => state.holds(each))], () => rule(state, hand, clause));
    parts.rule.querySelectorAll("button")[focused]?.focus();
    [parts.undo.disabled, parts.redo.disabled] = [!state.canUndo, !state.canRedo];
    parts.back.hidden = !state.hardBroken && state.cost <= now.cost;
    parts.finished.hidden = !(now.practice && now.cost <= now.machines.search);
    const left = now.cost ? "The conflicts that are left are the casts that an expert would read." : "No conflict is left, so code like this passes its type check.";
    fill(parts.finished.querySelector("p"), left);
    stage.canvas.ariaBusy = String(hand.busy);
  }
  for (const source of [state, hand, sharing]) source.addEventListener("change", update);
  sharing.addEventListener("scored", ({ detail }) => (last = detail));
  listen(stage, hand);
  stage.canvas.ariaLabel = `The board's graph. ${KEYS}`;
  stage.canvas.addEventListener("keydown", (event) => event.key === "Enter" && paintMiddle());
  function onkeydown(event) {
    const action = { z: event.shiftKey ? redo : undo, n: !event.ctrlKey && !event.metaKey && jump }[event.key.toLowerCase()];
    if (action && !event.altKey) action();
  }

  const hidden = board.variables - state.shown.length;
  const kind = board.lesson ? `Lesson ${board.lesson}` : board.practice ? "Practice" : "Ranked";
  const content = h(
    "div.board-page",
    { onkeydown },
    h(
      "header.board-head",
      h("div", h("p.eyebrow", h("a", { href: "#/boards" }, "Boards"), kind, h("span", count(board.variables, "variable"))), h("h1", h("bdi", board.title))),
      parts.costs,
    ),
    board.hint && h("p.card.board-hint", board.hint),
    h(
      "section.card.workbench",
      h("div.tools", tools.length > 1 && h("div.brushes", { role: "group", "aria-label": "Tool" }, tools.map(([, element]) => element)), parts.size),
      h(
        "div.stage",
        stage.canvas,
        stage.map,
        h(
          "div.zoom",
          button("", () => stage.zoom(1.6), { "aria-label": "Zoom in" }, "+"),
          button("", () => stage.zoom(1 / 1.6), { "aria-label": "Zoom out" }, "−"),
          button("", () => stage.fit(), { "aria-label": "Show the whole board" }, "□"),
        ),
      ),
      h("div.tools", button("", jump, sign("✕ "), "Next conflict"), parts.undo, parts.redo, parts.back, parts.note),
    ),
    h(
      "aside.board-side",
      parts.finished,
      parts.standing,
      parts.rule,
      h(
        "section.card.board-key",
        parts.about,
        h("ul", LEGEND.map(([mark, words]) => h("li", sign(mark), words))),
        h("p.faint", "Zoom with the wheel or two fingers. ", KEYS),
        hidden > 0 && h("p.faint", `The machines have settled ${count(hidden, "variable")}, which the graph leaves out.`),
        board.notices.map((notice) => h("p.faint", notice)),
        !board.practice && h("a", { href: `#/leaderboard?game=boards&board=${board.slug}` }, "This board's leaderboard"),
      ),
    ),
  );
  update();
  return { title: board.title, content, focus: stage.canvas };
}
