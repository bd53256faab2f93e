// Playing one level. This holds what the page knows of it, and keeps the panels in step.

import * as api from "../api.js";
import { speak, toast } from "../announcing.js";
import { button, fill, h, redraw } from "../dom.js";
import { news } from "../news.js";
import { session } from "../session.js";
import { levelsView } from "../views/levels.js";
import { badge, beyondNote, clipped, count, difficulty, gain, leftToEarn, levelLink, standing } from "../words.js";
import { Listing } from "./code.js";
import { Composer } from "./composer.js";
import { definitionsPanel } from "./definitions.js";
import { goalPanel } from "./goal.js";
import { crowdFacts, machineFacts } from "./knowledge.js";
import { hintText } from "./lesson.js";
import { noteLines } from "./lines.js";
import { farewell, finished, nextLevel, skipButton } from "./onward.js";
import { versionsNote, whereFrom } from "./origin.js";
import { plot } from "./plot.js";
import { Previewer } from "./preview.js";
import { Rows } from "./rows.js";
import { Tabs } from "./tabs.js";
import { terminationPanel } from "./termination.js";
import { verdictCard, verdictInWords } from "./verdict.js";

const REFRESH_MS = 10_000;
const MOST_COUNTEREXAMPLES = 5;
const COLUMNS_THAT_FIT = 5;
const ARITHMETIC = { wrap: "Integers wrap round, as in compiled C.", checked: "An overflow counts as a failure." };

class LevelPage {
  #level;
  #lessons;
  #assertions;
  #loopNumber;
  // The assertion whose verdict is on show.
  #chosen;
  #drafts = new Map();
  // Set while the goal's own failed step is open, whose branches then take the place of the verdict's.
  #goalBranches = null;
  #rowsDrawnFor = null;
  #refreshes = 0;
  #sending = false;

  #rows;
  #panels = {
    skip: h("span"),
    earned: h("span.earned"),
    hint: h("aside.hint", { id: "hint", "aria-label": "Hint" }),
    onward: h("div.onward"),
    goal: h("section.card.goal"),
    termination: h("section.card.termination"),
    definitions: h("section.card.definitions"),
    machine: h("section.card.machine"),
    crowd: h("section.card.crowd"),
    verdict: h("section.outcome", { "aria-label": "Verdict" }),
    plotTitle: h("h2"),
    plot: h("div.plot"),
    attempts: h("section.card.attempts"),
  };
  #composer;
  #previewer;
  #listing;
  #tabs;

  constructor(level, lessons, assertions, chosen, signal) {
    noteLines(level.code);
    this.#level = level;
    this.#lessons = lessons;
    this.#rows = new Rows(level.kind);
    this.#assertions = new Map(assertions.map((each) => [each.id, each]));
    this.#chosen = this.#assertions.get(chosen) ? chosen : assertions[0]?.id;
    this.#previewer = new Previewer(level.slug, (preview) => this.#showPreview(preview), signal);
    this.#composer = new Composer({
      onChange: () => this.#preview(),
      onSubmit: (text) => this.#submit(text),
      termination: level.termination !== "none",
      earlier: () => this.#own.filter((each) => each.loop === this.#loopNumber).map((each) => each.text),
    });
    this.#listing = level.code && new Listing(level, (loop) => this.#chooseLoop(loop));
    this.element = this.#layOut();
    this.input = this.#composer.input;
    this.#chooseLoop(this.#assertions.get(this.#chosen)?.loop ?? level.loops[0].number);

    news.addEventListener("assertions", (event) => this.#hear(event.detail), { signal });
    const timer = setInterval(() => document.hidden || this.#refresh(), REFRESH_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  get #loop() {
    return this.#level.loops.find((loop) => loop.number === this.#loopNumber);
  }

  /** Newest first. */
  get #own() {
    return [...this.#assertions.values()].sort((a, b) => b.id - a.id);
  }

  /** The latest false assertions on this loop, one for each row that was shown. */
  get #broken() {
    const broken = this.#own.filter((each) => each.loop === this.#loopNumber && each.counterexample?.state);
    const byRow = Map.groupBy(broken, (each) => JSON.stringify(each.counterexample.state));
    return [...byRow.values()].map(([latest]) => latest).slice(0, MOST_COUNTEREXAMPLES);
  }

  #layOut() {
    const [level, panels] = [this.#level, this.#panels];
    const loopPanel = h("div.loop", { id: "loop" }, !level.retired && [this.#composer.element, panels.onward], this.#rows.element);
    this.#tabs = level.loops.length > 1 && new Tabs(level.loops, loopPanel, (loop) => this.#chooseLoop(loop));
    const roomy = !level.code || level.loops.some((loop) => loop.columns.length > COLUMNS_THAT_FIT);
    const noCode = level.source_hidden
      ? "This level’s source is hidden."
      : "This level is a table, with no code behind it.";
    return h(
      "div.level",
      this.#heading(),
      versionsNote(level),
      panels.hint,
      h(
        roomy ? "div.columns.roomy" : "div.columns",
        h(
          "div.stack.program",
          h(
            "section.card.source",
            this.#listing?.element ?? h("p.no-code", noCode, " Find the pattern from the rows alone."),
            [ARITHMETIC[level.integers], ...level.notices].map((notice) => notice && h("p.notice", notice)),
          ),
          panels.goal,
          panels.termination,
          panels.definitions,
          panels.machine,
          panels.crowd,
        ),
        h("div.stack.play", h("section.card.board", this.#tabs && this.#tabs.element, loopPanel)),
        h(
          "div.stack.results",
          panels.verdict,
          h("section.card.sides", panels.plotTitle, panels.plot),
          panels.attempts,
        ),
      ),
    );
  }

  #heading() {
    const [level, { hint, skip, earned }] = [this.#level, this.#panels];
    const showHint = (shown) => {
      hint.hidden = !shown;
      toggle.ariaExpanded = String(shown);
    };
    const toggle = button("", () => showHint(hint.hidden), { "aria-controls": "hint" }, "Hint");
    showHint(Boolean(level.tutorial && level.hint));
    const place = level.tutorial
      ? `Lesson ${this.#lessons.indexOf(level.slug) + 1} of ${this.#lessons.length}`
      : [
          difficulty(level),
          level.practice
            ? "Practice: no points"
            : !level.machines_prove && level.goal !== "none" && level.goal !== "refuted" && "No machine proves this",
        ];
    const leaders = !level.practice && h("a.button", { href: `#/leaderboard?level=${level.slug}` }, "Leaders");
    return h(
      "header.level-head",
      h("div", h("p.eyebrow", place, earned), h("h1", level.title), whereFrom(level)),
      h("div.actions", level.hint && toggle, leaders, skip),
    );
  }

  #chooseLoop(number) {
    if (number !== this.#loopNumber) {
      this.#drafts.set(this.#loopNumber, this.#composer.text);
      this.#loopNumber = number;
      this.#goalBranches = null;
      if (this.#tabs) this.#tabs.show(number);
      if (this.#listing) this.#listing.showLoop(number);
      this.#showPreview(null);
      this.#composer.text = this.#drafts.get(number) ?? "";
    }
    this.#draw();
  }

  #draw() {
    const [level, loop, own, panels] = [this.#level, this.#loop, this.#own, this.#panels];
    const chosen = this.#assertions.get(this.#chosen);
    const done = finished(level, own);
    const markGoalStep = (branches) => {
      this.#goalBranches = branches;
      this.#draw();
    };
    const { points, beyond } = level.progress ?? {};
    redraw(panels.earned, [points, beyond, level.points_left, level.beyond_left], () => [
      points > 0 && h("span", `★ ${count(points, "point")} here `, beyondNote(beyond)),
      leftToEarn(level),
    ]);
    redraw(panels.skip, done, () => !done && !level.retired && skipButton(level));
    redraw(
      panels.onward,
      [done, level.goal, level.termination, level.progress?.proved],
      () => done && farewell(level, this.#lessons.at(-1) === level.slug),
    );
    redraw(
      panels.hint,
      own.map((each) => each.status),
      () => hintText(level, own, (text) => this.#composer.offer(text)),
    );
    redraw(panels.goal, [level.goal, level.provers, loop.number, loop.obligations], () => {
      this.#goalBranches = null;
      return goalPanel(level, loop, markGoalStep);
    });
    panels.termination.hidden = !loop.termination;
    redraw(panels.termination, [level.termination, loop.number, loop.termination], () => terminationPanel(level, loop));
    panels.definitions.hidden = !loop.definitions.length;
    redraw(panels.definitions, loop.definitions, () => definitionsPanel(loop, (name) => this.#composer.insertName(name)));
    redraw(panels.machine, loop.facts, () => machineFacts(loop, level));
    redraw(panels.crowd, loop.proved, () => crowdFacts(loop, level));
    redraw(panels.verdict, chosen ?? null, () => chosen && verdictCard(chosen, level));
    this.#drawAttempts(own);
    this.#drawRows();
    if (this.#listing) this.#listing.showBranches(this.#goalBranches ?? chosen?.counterexample?.branches ?? []);
  }

  #drawAttempts(own) {
    const { attempts } = this.#panels;
    const choose = ({ id, loop, text }) => {
      this.#chosen = id;
      this.#goalBranches = null;
      this.#chooseLoop(loop);
      this.#composer.text = text;
      if (this.#assertions.get(id).status === "scored") this.#presentVerdict();
    };
    const entry = (each) =>
      h(
        "li",
        button(
          ".attempt",
          () => choose(each),
          { "data-id": each.id },
          badge(standing(each)),
          h("code", clipped(each.text, 120)),
          gain(each),
        ),
      );
    redraw(
      attempts,
      own.map(({ id, changed_at }) => [id, changed_at]),
      () => [
        h("h2", "Your assertions"),
        own.length ? h("ul", own.map(entry)) : h("p.faint", "None yet. A wrong guess costs nothing."),
      ],
    );
    for (const each of attempts.querySelectorAll(".attempt"))
      each.ariaCurrent = String(Number(each.dataset.id) === this.#chosen);
  }

  #drawRows() {
    const key = String([this.#loopNumber, ...this.#broken.map((each) => each.id)]);
    if (key === this.#rowsDrawnFor) return;
    this.#rowsDrawnFor = key;
    this.#rows.draw(this.#loop, this.#broken, (name) => this.#composer.insertName(name));
    this.#preview();
  }

  #preview() {
    if (this.#level.retired) return;
    this.#previewer.ask({
      text: this.#composer.text,
      loop: this.#loopNumber,
      counterexamples: this.#broken.map((each) => each.id),
    });
  }

  #showPreview(preview) {
    this.#composer.show(preview);
    this.#rows.show(preview);
    fill(this.#panels.plotTitle, preview?.kind === "decreases" ? "The measure, along each run" : "Both sides, row by row");
    fill(
      this.#panels.plot,
      plot(this.#loop.rows, preview?.rows ?? []) ?? h("p.faint", "Type a comparison to see its two sides."),
    );
  }

  async #submit(text) {
    if (this.#sending) return;
    this.#sending = true;
    const loop = this.#loopNumber;
    try {
      await session.ensurePlayer();
      const { id } = await api.submit(this.#level.slug, loop, text);
      if (!this.#assertions.has(id)) this.#assertions.set(id, { id, loop, text, status: "queued" });
      this.#chosen = id;
      this.#goalBranches = null;
      // The text stays, so that the rows go on showing it, and the next keystroke replaces it.
      if (text === this.#composer.text) this.input.setSelectionRange(0, text.length);
      news.expect(id);
      this.#draw();
      // The verdict can overtake the receipt.
      if (this.#assertions.get(id).status === "scored") this.#presentVerdict();
      else speak("Submitted.");
    } catch (error) {
      if (!(error instanceof api.ApiError)) throw error;
      if (error.body.code === "invalid") this.#showPreview({ text, invalid: error.body });
      else toast(`Not submitted. ${error.message}`, { tone: "bad" });
    } finally {
      this.#sending = false;
    }
  }

  #hear(changed) {
    const here = changed.filter((each) => each.level === this.#level.slug);
    const awaited = this.#assertions.get(this.#chosen)?.status === "queued";
    for (const each of here) this.#assertions.set(each.id, each);
    this.#draw();
    if (awaited && this.#assertions.get(this.#chosen).status === "scored") this.#presentVerdict();
    if (here.some((each) => each.status === "scored")) this.#refresh();
  }

  #presentVerdict() {
    const { verdict, onward } = this.#panels;
    speak(`${verdictInWords(this.#assertions.get(this.#chosen))} ${onward.firstChild?.textContent ?? ""}`);
    verdict.querySelector(".verdict-head").scrollIntoView({ block: "nearest" });
  }

  /** Reads the level again, for what this player or any other has proved. */
  async #refresh() {
    const turn = ++this.#refreshes;
    // A failure needs no word, since the next refresh is seconds away.
    const level = await api.get(`levels/${this.#level.slug}/`).catch(() => null);
    if (!level || turn !== this.#refreshes) return;
    if (level.version !== this.#level.version || level.retired !== this.#level.retired) {
      toast(`“${level.title}” ${level.retired ? "has been retired" : "has changed"}.`);
      return void dispatchEvent(new HashChangeEvent("hashchange"));
    }
    // Time alone can finish a cohort's level, or close its window.
    if (session.cohort) session.refresh().catch(() => null);
    if (level.goal !== this.#level.goal && !level.tutorial) {
      toast(`The goal of “${level.title}” is now ${level.goal}.`, { tone: level.goal === "proved" ? "good" : "info" });
    }
    this.#level = level;
    this.#draw();
  }
}

async function lessonSlugs() {
  const lessons = (await api.getAll("levels/")).filter((each) => each.tutorial);
  return lessons.sort((a, b) => a.tutorial - b.tutorial).map((each) => each.slug);
}

/** With no name, it is the level that the API offers next. */
export async function levelView(place) {
  const { name, query, signal } = place;
  const level = name ? await api.get(`levels/${encodeURIComponent(name)}/`) : await nextLevel();
  if (!level) return levelsView(place);
  const [own, lessons] = await Promise.all([
    session.me ? api.get("assertions/", { level: level.slug, limit: 500 }) : { results: [] },
    level.tutorial ? lessonSlugs() : [],
  ]);
  if (signal.aborted) return {};
  if (!name) history.replaceState(null, "", levelLink(level.slug));
  const page = new LevelPage(level, lessons, news.note(own.results), Number(query.get("assertion")), signal);
  // On a phone, focus would raise the keyboard over the level before it has been read.
  return {
    title: level.title,
    content: page.element,
    focus: !level.retired && matchMedia("(pointer: fine)").matches ? page.input : null,
  };
}
