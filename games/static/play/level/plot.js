// Both sides of a comparison over the rows, or a measure along each run.
// Values can have a thousand digits, so they are scaled as BigInts.

import { h, svg } from "../dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [320, 150, 46, 8, 10, 24];
// Past this ratio of the largest size to the median, a linear scale would flatten most of the rows.
// A measure has to be seen to fall within its smallest run, so it goes over sooner.
const [LOPSIDED, LOPSIDED_MEASURE] = [200n, 6n];
const PART_STYLES = ["left", "right", "later"];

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
function scale(values, lopsided) {
  const sorted = values.toSorted(ascending);
  const [low, high] = [sorted[0], sorted.at(-1)];
  const sizes = values.map(size).sort(ascending);
  const logarithmic = sizes.at(-1) > lopsided * (sizes[sizes.length >> 1] + 1n) && signedLog(high) > signedLog(low);
  const linear = (value) => (high === low ? 0.5 : Number(((value - low) * 1000n) / (high - low)) / 1000);
  const byLog = (value) => (signedLog(value) - signedLog(low)) / (signedLog(high) - signedLog(low));
  return { low, high, logarithmic, share: logarithmic ? byLog : linear };
}

const marker = (side, x, y) =>
  side === "left"
    ? svg("circle", { cx: x, cy: y, r: 2.2 })
    : svg("rect", { x: x - 3.5, y: y - 3.5, width: 7, height: 7 });

const key = ({ side, name }) =>
  h(
    "span.legend",
    svg(
      "svg",
      { viewBox: "0 0 28 10", width: 28, height: 10, "aria-hidden": "true" },
      svg(`g.series.${side}`, svg("path", { d: "M0 5H28" }), marker(side, 14, 5)),
    ),
    name,
  );

/** What there is to draw: each line's style, its name, and its value on each row or else null. */
function linesOf(results) {
  const parts = results[0]?.measure;
  if (!parts)
    return ["left", "right"].map((side) => ({ side, name: `${side} side`, values: results.map((each) => each[side]) }));
  return parts.map((_, place) => ({
    side: PART_STYLES[Math.min(place, PART_STYLES.length - 1)],
    name: parts.length > 1 ? `part ${place + 1}` : "the measure",
    values: results.map(({ measure }) => measure[place] || null),
  }));
}

/** `rows` are the loop's and `results` the preview's. Null where there are no sides to draw. */
export function plot(rows, results) {
  const [lines, isMeasure] = [linesOf(results), Boolean(results[0]?.measure)];
  const values = lines
    .flatMap((line) => line.values)
    .filter((value) => value !== null)
    .map(BigInt);
  if (!values.length) return null;
  const { low, high, logarithmic, share } = isMeasure
    ? scale([...values, 0n], LOPSIDED_MEASURE)
    : scale(values, LOPSIDED);
  const step = (WIDTH - LEFT - RIGHT) / results.length;
  const x = (index) => LEFT + step * (index + 0.5);
  const y = (value) => HEIGHT - BOTTOM - share(BigInt(value)) * (HEIGHT - TOP - BOTTOM);
  const startsRun = (index) =>
    rows[index].run !== rows[index - 1]?.run || (isMeasure && rows[index].iteration !== rows[index - 1].iteration + 1);

  function series({ side, values: heights }) {
    const points = heights.flatMap((value, index) => {
      if (value === null) return [];
      const joined = !startsRun(index) && heights[index - 1] !== null;
      return [{ pen: joined ? "L" : "M", at: [x(index), y(value)] }];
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
  const description = `${isMeasure ? "The measure" : "Both sides"} over ${results.length} rows, from ${label(low)} to ${label(high)}. The table has the values.`;
  return [
    svg(
      "svg.chart",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description },
      [...new Set([low, high, ...(zeroFits ? [0n] : [])])].map(guide),
      results.map((result, index) => [
        index > 0 && startsRun(index) && svg("path.guide", { d: `M${x(index) - step / 2} ${TOP}V${HEIGHT - BOTTOM}` }),
        result.holds === false && svg("text.broken", { x: x(index), y: HEIGHT - 6, "text-anchor": "middle" }, "✗"),
      ]),
      lines.toReversed().map(series),
    ),
    h("p.legends", lines.map(key), logarithmic && h("span", "log scale")),
  ];
}
