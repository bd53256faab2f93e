// Playing one level. This holds what the page knows of it, and keeps the panels in step.

import * as api from "../api.js";
import { speak, toast } from "../announcing.js";
import { button, fill, h, redraw } from "../dom.js";
import { news } from "../news.js";
import { session } from "../session.js";
import { levelsView } from "../views/levels.js";
import { beyondNote, count, difficulty, leftToEarn, levelLink, rehearsalLink } from "../words.js";
import { attemptList } from "./attempts.js";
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
import { pointAt } from "./points.js";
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
  // The assertion whose text is in the box, untouched since it was sent.
  #inTheBox = null;
  #drafts = new Map();
  // Set while the goal's own failed step is open, whose branches then take the place of the verdict's.
  #goalBranches = null;
  #rowsDrawnFor = null;
  #refreshes = 0;
  #sending = false;

  #rows;
  #panels = {
    ways: h("span.ways"),
    earned: h("span.earned"),
    hint: h("aside.hint", { id: "hint", "aria-label": "Hint" }),
    onward: h("div.onward", { role: "status" }),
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
    this.#rows = new Rows(level);
    this.#assertions = new Map(assertions.map((each) => [each.id, each]));
    this.#chosen = this.#assertions.get(chosen) ? chosen : assertions[0]?.id;
    this.#previewer = new Previewer(level.slug, (preview) => this.#showPreview(preview), signal);
    this.#composer = new Composer({
      onChange: () => {
        this.#inTheBox = null;
        this.#preview();
      },
      onSubmit: (text) => this.#submit(text),
      earlier: () => this.#own.filter((each) => each.loop === this.#loopNumber).map((each) => each.text),
    });
    this.#listing = level.code && new Listing(level, (loop) => this.#chooseLoop(loop));
    this.element = this.#layOut();
    this.input = this.#composer.input;
    this.#chooseLoop((pointAt(level, this.#assertions.get(this.#chosen)?.loop) ?? level.loops[0]).number);

    news.addEventListener("assertions", (event) => this.#hear(event.detail), { signal });
    const timer = setInterval(() => document.hidden || this.#refresh(), REFRESH_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  get #loop() {
    return pointAt(this.#level, this.#loopNumber);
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
    const playing = !level.retired && [this.#composer.element, panels.onward];
    const loopPanel = h("div.loop", { id: "loop" }, playing, this.#rows.memory.element, this.#rows.element);
    this.#tabs = level.loops.length > 1 && new Tabs(level, loopPanel, (loop) => this.#chooseLoop(loop));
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
          !level.retired && h("section.card.sides", panels.plotTitle, panels.plot),
          panels.attempts,
        ),
      ),
    );
  }

  #heading() {
    const [level, { hint, ways, earned }] = [this.#level, this.#panels];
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
            ? `Practice: no points${level.rehearsal ? ", and others’ answers are hidden" : ""}`
            : !level.machines_prove && level.goal !== "none" && level.goal !== "refuted" && "No machine proves this",
        ];
    const leaders = !level.practice && h("a.button", { href: `#/leaderboard?level=${level.slug}` }, "Leaders");
    const back = level.rehearsal && h("a.button", { href: levelLink(level.slug) }, "See the answers");
    return h(
      "header.level-head",
      h("div", h("p.eyebrow", place, earned), h("h1", level.title), whereFrom(level)),
      h("div.actions", level.hint && toggle, leaders, back, ways),
    );
  }

  /** Each loop keeps its own draft, unless the text in the box is what leads to the other. */
  #chooseLoop(number, { withText = false } = {}) {
    if (number !== this.#loopNumber) {
      this.#drafts.set(this.#loopNumber, withText ? "" : this.#composer.text);
      this.#loopNumber = number;
      this.#goalBranches = null;
      if (this.#tabs) this.#tabs.show(number);
      if (this.#listing) this.#listing.showLoop(number);
      this.#composer.aimAt(this.#loop);
      this.#showPreview(null);
      if (!withText) this.#composer.text = this.#drafts.get(number) ?? "";
    }
    this.#draw();
  }

  #draw() {
    const [level, loop, own, panels] = [this.#level, this.#loop, this.#own, this.#panels];
    const chosen = this.#assertions.get(this.#chosen);
    const done = finished(level);
    this.#composer.aimAt(loop);
    const markGoalStep = (branches) => {
      this.#goalBranches = branches;
      this.#draw();
    };
    const { points, beyond } = level.progress ?? {};
    redraw(panels.earned, [points, beyond, level.points_left, level.beyond_left], () => [
      points > 0 && h("span", `★ ${count(points, "point")} here `, beyondNote(beyond)),
      leftToEarn(level),
    ]);
    redraw(panels.ways, [done, level.can_rehearse, level.progress?.skipped], () => {
      if (level.retired || level.rehearsal) return null;
      const replay =
        level.can_rehearse &&
        !session.cohort &&
        h("a.button", { href: rehearsalLink(level.slug) }, "Replay as practice");
      return [replay, !done && skipButton(level, () => this.#refresh())];
    });
    redraw(panels.onward, [done, level.goal, level.termination, level.progress?.proved, level.points_left], () =>
      farewell(level, this.#lessons.at(-1) === level.slug),
    );
    redraw(
      panels.hint,
      own.map((each) => each.status),
      () => hintText(level, own, (text) => this.#composer.offer(text)),
    );
    // With no goal, termination is what there is to prove.
    panels.goal.hidden = level.goal === "none" && level.termination !== "none";
    redraw(
      panels.goal,
      [level.goal, level.provers, level.proof_available, loop.number, level.loops.map((each) => each.obligations)],
      () => {
        this.#goalBranches = null;
        return goalPanel(level, loop, markGoalStep);
      },
    );
    panels.termination.hidden = level.termination === "none";
    const endings = [
      level.termination,
      level.proof_available,
      loop.number,
      level.loops.map((each) => each.termination),
    ];
    redraw(panels.termination, endings, () => !panels.termination.hidden && terminationPanel(level, loop));
    panels.definitions.hidden = !loop.definitions.length;
    redraw(panels.definitions, loop.definitions, () =>
      definitionsPanel(loop, (name) => this.#composer.insertName(name)),
    );
    redraw(panels.machine, [loop.number, loop.facts], () => machineFacts(loop, level));
    redraw(panels.crowd, [loop.proved, level.points_left > 0], () => crowdFacts(loop, level));
    redraw(panels.verdict, chosen ?? null, () => chosen && verdictCard(chosen, level));
    this.#drawAttempts(own);
    this.#drawRows();
    if (this.#listing) this.#listing.showBranches(this.#goalBranches ?? chosen?.counterexample?.branches ?? []);
  }

  #showAssertion(id) {
    this.#chosen = id;
    this.#goalBranches = null;
    this.#draw();
    if (this.#assertions.get(id).status === "scored") this.#presentVerdict();
  }

  #drawAttempts(own) {
    const { attempts } = this.#panels;
    const choose = ({ id, loop, text }) => {
      if (pointAt(this.#level, loop)) this.#chooseLoop(loop);
      this.#composer.text = text;
      this.#showAssertion(id);
    };
    redraw(
      attempts,
      own.map(({ id, changed_at }) => [id, changed_at]),
      () => attemptList(own, this.#level, choose),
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
    // A text such as `ensures ...` or `2: ...` says where it belongs.
    const aim = preview?.loop ?? this.#loopNumber;
    if (aim !== this.#loopNumber && pointAt(this.#level, aim)) return this.#chooseLoop(aim, { withText: true });
    this.#composer.show(preview);
    this.#rows.show(preview);
    fill(
      this.#panels.plotTitle,
      preview?.kind === "decreases" ? "The measure, along each run" : "Both sides, row by row",
    );
    fill(
      this.#panels.plot,
      plot(this.#loop.rows, preview?.rows ?? []) ?? h("p.faint", "Type a comparison to see its two sides."),
    );
  }

  /** Sending one again could only make it a duplicate of itself. The solver may yet settle an undecided one. */
  #sentBefore(text) {
    const isSame = (each) =>
      each.id === this.#inTheBox || (each.loop === this.#loopNumber && each.text.trim() === text.trim());
    return this.#own.find((each) => isSame(each) && each.verdict !== "undecided");
  }

  async #submit(text) {
    if (this.#sending) return;
    this.#sending = true;
    const loop = this.#loopNumber;
    try {
      await session.ensurePlayer();
      const { id } = this.#sentBefore(text) ?? (await api.submit(this.#level, loop, text));
      if (!this.#assertions.has(id)) this.#assertions.set(id, { id, loop, text, status: "queued" });
      if (text === this.#composer.text) {
        this.#composer.markSent();
        this.#inTheBox = id;
      }
      // The verdict can overtake the receipt.
      if (this.#assertions.get(id).status === "queued") {
        news.expect(id);
        speak("Submitted.");
      }
      this.#showAssertion(id);
    } catch (error) {
      if (!(error instanceof api.ApiError)) throw error;
      if (error.body.code === "invalid") this.#showPreview({ text, invalid: error.body });
      else toast(`Not submitted. ${error.message}`, { tone: "bad" });
    } finally {
      this.#sending = false;
    }
  }

  #hear(changed) {
    const here = changed.filter((each) => each.level === this.#level.slug && each.rehearsal === this.#level.rehearsal);
    const awaited = this.#assertions.get(this.#chosen)?.status === "queued";
    for (const each of here) this.#assertions.set(each.id, each);
    this.#draw();
    if (awaited && this.#assertions.get(this.#chosen).status === "scored") this.#presentVerdict();
    if (here.some((each) => each.status === "scored")) this.#refresh();
  }

  #presentVerdict() {
    speak(verdictInWords(this.#assertions.get(this.#chosen)));
    this.#panels.verdict.querySelector(".verdict-head").scrollIntoView({ block: "nearest" });
  }

  /** Reads the level again, for what this player or any other has proved. */
  async #refresh() {
    const turn = ++this.#refreshes;
    // A failure needs no word, since the next refresh is seconds away.
    const level = await api.get(api.levelPath(this.#level)).catch(() => null);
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
export async function levelView({ name, query, signal }) {
  const address = location.hash;
  const named = { slug: name, rehearsal: query.has("practice") };
  const { level, reason } = name ? { level: await api.get(api.levelPath(named)) } : await nextLevel();
  if (!level) return levelsView({ reason });
  const [own, lessons] = await Promise.all([
    session.me
      ? api.get("assertions/", { level: level.slug, rehearsal: String(level.rehearsal), limit: 500 })
      : { results: [] },
    level.tutorial ? lessonSlugs() : [],
  ]);
  if (signal.aborted) return {};
  // A link changes the address a moment before the signal says so.
  if (!name && location.hash === address) history.replaceState(null, "", levelLink(level.slug));
  const page = new LevelPage(level, lessons, news.note(own.results), Number(query.get("assertion")), signal);
  // On a phone, focus would raise the keyboard over the level before it has been read.
  return {
    title: level.title,
    content: page.element,
    focus: !level.retired && matchMedia("(pointer: fine)").matches ? page.input : null,
  };
}
