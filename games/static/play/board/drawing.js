// A board on a canvas. Shape says all that colour does: 1 is filled and 0 hollow, a conflict is a cross, and a line
// is dashed where its clause wants 0. The closer the camera, the more is drawn.

// In pixels to one unit of the layout, which is about the distance between neighbours.
const ROUND_FROM = 9;
const CONFLICT_LINES_FROM = 26;
const EVERYTHING_FROM = 56;
const MARGIN = 4;

/** `camera` is {x, y, scale}: the place in the middle, and the pixels to a unit. */
export function draw(pen, state, camera, width, height, colours) {
  const { scale } = camera;
  const view = {
    scale,
    x: (x) => (x - camera.x) * scale + width / 2,
    y: (y) => (y - camera.y) * scale + height / 2,
    has: (x, y) =>
      Math.abs(x - camera.x) < width / 2 / scale + MARGIN && Math.abs(y - camera.y) < height / 2 / scale + MARGIN,
  };
  pen.fillStyle = colours.card;
  pen.fillRect(0, 0, width, height);
  const visible = (clause) => view.has(state.clauseX[clause], state.clauseY[clause]);
  const conflicts = [...state.conflicts].filter(visible);
  const sparse = isSparse(state);
  if (drawsMetClauses(state, scale)) {
    const met = [...state.clauses.keys()].filter((each) => state.trueCounts[each] && !state.idle[each] && visible(each));
    lines(pen, state, view, met, sparse ? colours.edge : colours.rule, sparse ? 1.5 : 1);
    squares(pen, state, view, met, colours);
  }
  if (scale >= CONFLICT_LINES_FROM) lines(pen, state, view, conflicts, colours.bad, 1.5);
  const variables = state.shown.filter((each) => view.has(state.x[each], state.y[each]));
  nodes(pen, state, view, variables, colours);
  crosses(pen, state, view, conflicts, colours);
  if (state.names && scale >= 40) names(pen, state, view, variables, colours);
}

const isSparse = (state) => state.clauses.length < 3 * state.shown.length;

export const drawsMetClauses = (state, scale) => scale >= (isSparse(state) ? CONFLICT_LINES_FROM : EVERYTHING_FROM);

export const nodeRadius = (scale) => Math.min(scale * 0.24, 18);

function lines(pen, state, view, clauses, colour, thickness) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: thickness });
  for (const wanted of [true, false]) {
    pen.setLineDash(wanted ? [] : [5, 4]);
    for (const clause of clauses) {
      pen.beginPath();
      for (const literal of state.clauses[clause].literals) {
        const variable = Math.abs(literal) - 1;
        if (literal > 0 !== wanted || !state.open[variable]) continue;
        pen.moveTo(view.x(state.clauseX[clause]), view.y(state.clauseY[clause]));
        pen.lineTo(view.x(state.x[variable]), view.y(state.y[variable]));
      }
      pen.stroke();
    }
  }
  pen.setLineDash([]);
}

function squares(pen, state, view, clauses, colours) {
  const half = Math.min(Math.max(view.scale * 0.045, 2), 6);
  Object.assign(pen, { fillStyle: colours.edge, strokeStyle: colours.ink, lineWidth: 2 });
  for (const clause of clauses) {
    const [x, y] = [view.x(state.clauseX[clause]), view.y(state.clauseY[clause])];
    pen.fillRect(x - half, y - half, 2 * half, 2 * half);
    if (state.clauses[clause].weight === null) pen.strokeRect(x - half - 2, y - half - 2, 2 * half + 4, 2 * half + 4);
  }
}

function nodes(pen, state, view, variables, colours) {
  const radius = nodeRadius(view.scale);
  const side = Math.max(view.scale * 0.6, 1);
  Object.assign(pen, { strokeStyle: colours.info, lineWidth: Math.max(radius / 5, 1) });
  for (const value of [0, 1]) {
    pen.fillStyle = value ? colours.info : view.scale < ROUND_FROM ? colours.rule : colours.card;
    for (const variable of variables) {
      if (state.values[variable] !== value) continue;
      const [x, y] = [view.x(state.x[variable]), view.y(state.y[variable])];
      if (view.scale < ROUND_FROM) {
        pen.fillRect(x - side / 2, y - side / 2, side, side);
        continue;
      }
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
  }
}

function crosses(pen, state, view, clauses, colours) {
  const few = clauses.length < 200;
  const arm = Math.min(Math.max(view.scale * 0.13, few ? 4 : Math.min(view.scale * 0.35, 2)), 9);
  Object.assign(pen, { strokeStyle: colours.bad, lineWidth: Math.max(arm / 2.2, 0.7) });
  for (const clause of clauses) {
    const [x, y] = [view.x(state.clauseX[clause]), view.y(state.clauseY[clause])];
    pen.beginPath();
    for (const lean of [arm, -arm]) {
      pen.moveTo(x - arm, y - lean);
      pen.lineTo(x + arm, y + lean);
    }
    const frame = Math.max(arm * 1.6, 6);
    if (state.clauses[clause].weight === null) pen.rect(x - frame, y - frame, 2 * frame, 2 * frame);
    pen.stroke();
  }
}

function names(pen, state, view, variables, colours) {
  Object.assign(pen, { font: "600 13px sans-serif", textAlign: "center", textBaseline: "top", lineWidth: 4 });
  Object.assign(pen, { fillStyle: colours.ink, strokeStyle: colours.card, lineJoin: "round" });
  for (const variable of variables) {
    const place = [view.x(state.x[variable]), view.y(state.y[variable]) + nodeRadius(view.scale) + 5];
    pen.strokeText(state.nameOf(variable), ...place);
    pen.fillText(state.nameOf(variable), ...place);
  }
}
