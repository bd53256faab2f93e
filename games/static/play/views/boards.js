// Every board, with the player's progress.

import * as api from "../api.js";
import { h } from "../dom.js";
import { badge, boardLink, count, gain, number } from "../words.js";

function status({ practice, progress, cost, machines }) {
  if (practice) return progress?.done ? { mark: "✓", tone: "good", name: "Done" } : { mark: "◎", tone: "plain", name: "Open" };
  if (cost < machines.search) return { mark: "★", tone: "good", name: "Past the machines" };
  if (cost === machines.search) return { mark: "◆", tone: "info", name: "Level with the machines" };
  return cost < machines.greedy ? { mark: "◔", tone: "wait", name: "Under way" } : { mark: "◎", tone: "plain", name: "Untouched" };
}

const tile = (board) =>
  h(
    "li",
    h(
      `a.card.tile${board.practice && board.progress?.done ? ".done" : ""}`,
      { href: boardLink(board.slug) },
      h("span.eyebrow", board.lesson ? `Lesson ${board.lesson}` : count(board.variables, "variable")),
      h("h3", h("bdi", board.title)),
      !board.practice && h("span.left", `Cost ${number(board.cost)}, machines ${number(board.machines.search)}`),
      board.points_left > 0 && h("span.left", `${count(board.points_left, "point")} left before beyond`),
      h("span.tile-foot", badge(status(board)), board.progress && gain(board.progress)),
    ),
  );

const shelf = (title, boards) => boards.length > 0 && h("section.shelf", h("h2", title), h("ul.tiles", boards.map(tile)));

export async function boardsView() {
  const boards = (await api.getAll("boards/")).sort((a, b) => a.lesson - b.lesson || a.variables - b.variables);
  const content = h(
    "div.page.wide",
    h("header.page-head", h("h1", "Boards"), h("a.button", { href: "#/leaderboard?game=boards" }, "Their leaderboard")),
    h(
      "p.faint",
      "A board is a program's type rules, drawn as a graph. Steer the solvers over it to leave the fewest conflicts, ",
      "since each is a line that an expert must read. Going past what machines reach alone pays five times as much.",
    ),
    shelf("Tutorial", boards.filter((each) => each.lesson)),
    shelf("Ranked", boards.filter((each) => !each.practice)),
    boards.every((each) => each.practice) && h("p.empty", "No ranked board is ready here yet."),
    shelf("Practice", boards.filter((each) => each.practice && !each.lesson)),
  );
  return { title: "Boards", content };
}
