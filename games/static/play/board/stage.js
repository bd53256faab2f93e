// The canvas, its camera and the small map.
// Drawing a large board takes many frames' time. So while the camera moves, a frame only shifts two pictures: the
// last sharp one, over a coarse one of the whole board. The sharp one is drawn again once the camera rests.

import { h } from "../dom.js";
import { draw, drawsMetClauses, nodeRadius } from "./drawing.js";

const COLOURS = ["card", "rule", "edge", "ink", "info", "bad", "accent"];
const REST_MS = 120;
// A board with fewer clauses is simply drawn for every frame.
const FEW_CLAUSES = 300;
const WHOLE_PIXELS = 900;
const MAP_PIXELS = 132;
const MOST_SCALE = 160;
const VISITING_SCALE = 44;

function picture(state, camera, width, height, colours, density = 1) {
  const canvas = Object.assign(h("canvas"), { width: Math.max(width * density, 1), height: Math.max(height * density, 1) });
  const pen = canvas.getContext("2d", { alpha: false });
  pen.scale(density, density);
  draw(pen, state, camera, width, height, colours);
  return { canvas, width, height, camera: { ...camera } };
}

export class Stage {
  camera = { x: 0, y: 0, scale: 1 };
  /** What is shown over the board: the variables of a stroke, the brush as {x, y, radius}, and the chosen clause. */
  marks = { variables: new Set(), brush: null, clause: null };
  canvas = h("canvas.graph", { tabindex: 0, role: "application" });
  map = h("canvas.map", { "aria-hidden": "true" });
  width = 0;
  height = 0;
  #state;
  #bounds;
  #colours;
  #sharp = null;
  #whole = null;
  #small = null;
  #frame = 0;
  #rest = 0;

  constructor(state, signal) {
    this.#state = state;
    const span = (places) =>
      state.shown.reduce(([low, high], each) => [Math.min(low, places[each]), Math.max(high, places[each])], [Infinity, -Infinity]);
    const [[left, right], [top, bottom]] = [span(state.x), span(state.y)];
    this.#bounds = { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left + 1.8, height: bottom - top + 2.2 };
    const [resized, themed] = [new ResizeObserver(() => this.#resize()), new MutationObserver(() => this.#redraw())];
    resized.observe(this.canvas);
    themed.observe(document.documentElement, { attributeFilter: ["style"] });
    signal.addEventListener("abort", () => [resized, themed].forEach((each) => each.disconnect()));
    state.addEventListener("change", () => this.#redraw());
  }

  get #fitting() {
    return Math.min(this.width / this.#bounds.width, this.height / this.#bounds.height, MOST_SCALE);
  }

  #resize() {
    const first = !this.width;
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    if (!this.width) return;
    Object.assign(this.canvas, { width: this.width * devicePixelRatio, height: this.height * devicePixelRatio });
    if (first) this.fit();
    this.#redraw();
  }

  #redraw() {
    this.#sharp = this.#whole = this.#colours = null;
    this.refresh();
  }

  fit() {
    this.look({ ...this.#bounds, scale: this.#fitting });
  }

  look({ x = this.camera.x, y = this.camera.y, scale = this.camera.scale }) {
    const within = (value, middle, span) => Math.min(Math.max(value, middle - span / 2), middle + span / 2);
    const bounds = this.#bounds;
    this.camera = { x: within(x, bounds.x, bounds.width), y: within(y, bounds.y, bounds.height), scale: this.#allowed(scale) };
    if (this.#state.clauses.length < FEW_CLAUSES) this.#sharp = null;
    else this.#sharpenAtRest();
    this.refresh();
  }

  #allowed(scale) {
    return Math.min(Math.max(scale, this.#fitting * 0.8), MOST_SCALE);
  }

  #sharpenAtRest() {
    clearTimeout(this.#rest);
    this.#rest = setTimeout(() => {
      this.#sharp = null;
      this.refresh();
    }, REST_MS);
  }

  pan(across, down) {
    this.look({ x: this.camera.x - across / this.camera.scale, y: this.camera.y - down / this.camera.scale });
  }

  /** The place under the pixel stays there. */
  zoom(factor, pixelX = this.width / 2, pixelY = this.height / 2) {
    const [{ x, y }, scale] = [this.placeAt(pixelX, pixelY), this.#allowed(this.camera.scale * factor)];
    this.look({ x: x - (pixelX - this.width / 2) / scale, y: y - (pixelY - this.height / 2) / scale, scale });
  }

  placeAt(pixelX, pixelY) {
    const { x, y, scale } = this.camera;
    return { x: x + (pixelX - this.width / 2) / scale, y: y + (pixelY - this.height / 2) / scale };
  }

  /** `across` and `down` are fractions of the small map. */
  lookAtMap(across, down) {
    const { x, y, width, height } = this.#bounds;
    this.look({ x: x + (across - 0.5) * width, y: y + (down - 0.5) * height });
  }

  draws(clause) {
    const state = this.#state;
    return state.conflicts.has(clause) || (!state.idle[clause] && drawsMetClauses(state, this.camera.scale));
  }

  /** Brings the place into view, close enough to tap its variables. */
  visit(x, y) {
    if (this.#fitting < VISITING_SCALE / 2) this.look({ x, y, scale: Math.max(this.camera.scale, VISITING_SCALE) });
    else if (this.camera.scale > this.#fitting * 1.01) this.look({ x, y });
  }

  refresh() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.width) this.#show();
    });
  }

  #show() {
    const colours = (this.#colours ??= this.#readColours());
    if (!this.#whole) this.#drawWhole();
    this.#sharp ??= picture(this.#state, this.camera, this.width, this.height, colours, devicePixelRatio);
    const pen = this.canvas.getContext("2d", { alpha: false });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(pen, { fillStyle: colours.card, imageSmoothingEnabled: false });
    pen.fillRect(0, 0, this.width, this.height);
    for (const { canvas, camera, width, height } of [this.#whole, this.#sharp]) {
      const ratio = this.camera.scale / camera.scale;
      const [x, y] = this.#pixelOf(camera.x, camera.y);
      pen.drawImage(canvas, x - (width * ratio) / 2, y - (height * ratio) / 2, width * ratio, height * ratio);
    }
    this.#showMarks(pen);
    this.#showMap();
  }

  #readColours() {
    const resolved = (name) => {
      this.map.style.color = `var(--${name})`;
      return getComputedStyle(this.map).color;
    };
    return Object.fromEntries(COLOURS.map((name) => [name, resolved(name)]));
  }

  #drawWhole() {
    const { x, y, width, height } = this.#bounds;
    const scale = Math.min(WHOLE_PIXELS / Math.max(width, height), 8);
    this.#whole = picture(this.#state, { x, y, scale }, width * scale, height * scale, this.#colours);
    const shrunk = MAP_PIXELS / Math.max(width, height);
    const size = { width: Math.max(width * shrunk, 24), height: Math.max(height * shrunk, 24) };
    this.#small = Object.assign(h("canvas"), size);
    Object.assign(this.map, size);
    const pen = Object.assign(this.#small.getContext("2d"), { imageSmoothingQuality: "high" });
    pen.drawImage(this.#whole.canvas, 0, 0, size.width, size.height);
  }

  #pixelOf(x, y) {
    const { camera } = this;
    return [(x - camera.x) * camera.scale + this.width / 2, (y - camera.y) * camera.scale + this.height / 2];
  }

  #showMarks(pen) {
    const [{ variables, brush, clause }, state, { scale }] = [this.marks, this.#state, this.camera];
    const ring = (x, y, radius) => {
      pen.beginPath();
      pen.arc(...this.#pixelOf(x, y), radius, 0, 2 * Math.PI);
      pen.stroke();
    };
    Object.assign(pen, { strokeStyle: this.#colours.accent, lineWidth: 2 });
    for (const each of variables) ring(state.x[each], state.y[each], nodeRadius(scale) + Math.min(scale / 8, 4));
    if (brush) ring(brush.x, brush.y, brush.radius * scale);
    if (clause === null) return;
    pen.lineWidth = 3;
    ring(state.clauseX[clause], state.clauseY[clause], 17);
    for (const each of state.clauses[clause].literals.map((literal) => Math.abs(literal) - 1))
      if (state.open[each]) ring(state.x[each], state.y[each], nodeRadius(scale) + 4);
  }

  #showMap() {
    const [pen, bounds, corner] = [this.map.getContext("2d"), this.#bounds, this.placeAt(0, 0)];
    const [across, down] = [this.map.width / bounds.width, this.map.height / bounds.height];
    // While the whole board is in view the map says nothing, and would cover some of it.
    this.map.hidden = this.camera.scale <= this.#fitting * 1.01;
    pen.drawImage(this.#small, 0, 0);
    Object.assign(pen, { strokeStyle: this.#colours.ink, lineWidth: 2 });
    pen.strokeRect(
      (corner.x - bounds.x + bounds.width / 2) * across,
      (corner.y - bounds.y + bounds.height / 2) * down,
      (this.width / this.camera.scale) * across,
      (this.height / this.camera.scale) * down,
    );
  }
}
