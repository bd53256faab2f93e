// Both sides of a comparison over the rows. Values can have a thousand digits, so they are scaled as BigInts.

import { h, svg } from "../dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [320, 150, 46, 8, 10, 24];
// Past this ratio of the largest size to the median, a linear scale would flatten most of the rows.
const LOPSIDED = 200n;

const size = (value) => (value < 0n ? -value : value);
const ascending = (a, b) => (a < b ? -1 : Number(a > b));

function signedLog(value) {
  const digits = String(size(value) + 1n);
  const log = digits.length + Math.log10(Number(`0.${digits.slice(0, 15)}`));
  return value < 0n ? -log : log;
}

function label(value) {
  const digits = String(size(value));
  return digits.length > 6 ? `${value < 0n ? "-" : ""}${digits[0]}.${digits[1]}e${digits.length - 1}` : String(value);
}

/** `share` takes a value to its height, from 0 to 1. */
function scale(values) {
  const sorted = values.toSorted(ascending);
  const [low, high] = [sorted[0], sorted.at(-1)];
  const sizes = values.map(size).sort(ascending);
  const logarithmic = sizes.at(-1) > LOPSIDED * (sizes[sizes.length >> 1] + 1n) && signedLog(high) > signedLog(low);
  const linear = (value) => (high === low ? 0.5 : Number(((value - low) * 1000n) / (high - low)) / 1000);
  const byLog = (value) => (signedLog(value) - signedLog(low)) / (signedLog(high) - signedLog(low));
  return { low, high, logarithmic, share: logarithmic ? byLog : linear };
}

const marker = (side, x, y) =>
  side === "left"
    ? svg("circle", { cx: x, cy: y, r: 2.2 })
    : svg("rect", { x: x - 3.5, y: y - 3.5, width: 7, height: 7 });

const key = (side) =>
  h(
    "span.legend",
    svg(
      "svg",
      { viewBox: "0 0 28 10", width: 28, height: 10, "aria-hidden": "true" },
      svg(`g.series.${side}`, svg("path", { d: "M0 5H28" }), marker(side, 14, 5)),
    ),
    `${side} side`,
  );

/** `rows` are the loop's and `results` the preview's. Null where there are no sides to draw. */
export function plot(rows, results) {
  const values = results
    .flatMap(({ left, right }) => [left, right])
    .filter((value) => value !== null)
    .map(BigInt);
  if (!values.length) return null;
  const { low, high, logarithmic, share } = scale(values);
  const step = (WIDTH - LEFT - RIGHT) / results.length;
  const x = (index) => LEFT + step * (index + 0.5);
  const y = (value) => HEIGHT - BOTTOM - share(BigInt(value)) * (HEIGHT - TOP - BOTTOM);
  const startsRun = (index) => rows[index].run !== rows[index - 1]?.run;

  function series(side) {
    const points = results.flatMap((result, index) => {
      if (result[side] === null) return [];
      const joined = !startsRun(index) && results[index - 1][side] !== null;
      return [{ pen: joined ? "L" : "M", at: [x(index), y(result[side])] }];
    });
    return svg(
      `g.series.${side}`,
      svg("path", { d: points.map(({ pen, at }) => pen + at).join("") }),
      points.map(({ at }) => marker(side, ...at)),
    );
  }

  const guide = (value) => [
    svg("path.guide", { d: `M${LEFT} ${y(value)}H${WIDTH - RIGHT}` }),
    svg("text", { x: LEFT - 5, y: y(value) + 3, "text-anchor": "end" }, label(value)),
  ];
  const zeroFits = low < 0n && high > 0n && Math.abs(share(0n) - 0.5) < 0.38;
  const description = `Both sides over ${results.length} rows, from ${label(low)} to ${label(high)}. The table has the values.`;
  return [
    svg(
      "svg.chart",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description },
      [...new Set([low, high, ...(zeroFits ? [0n] : [])])].map(guide),
      results.map((result, index) => [
        index > 0 && startsRun(index) && svg("path.guide", { d: `M${x(index) - step / 2} ${TOP}V${HEIGHT - BOTTOM}` }),
        result.holds === false && svg("text.broken", { x: x(index), y: HEIGHT - 6, "text-anchor": "middle" }, "✗"),
      ]),
      series("right"),
      series("left"),
    ),
    h("p.legends", key("left"), key("right"), logarithmic && h("span", "log scale")),
  ];
}
