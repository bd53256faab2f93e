// A loop's arrays, and which of its pointers and counters point into each.

const NAME = /[a-z_]\w*(?:(?:\.|->)\w+)*/gi;
// How many assignments or comparisons may lie between a subscript and a counter, as from `a[middle]` to `low`.
const MOST_LINKS = 2;

const escaped = (name) => name.replace(/\W/g, "\\$&");
const namesIn = (text) => text.replace(/[\w.]+\s*\[[^\]]*\]/g, "").match(NAME) ?? [];

/** `[1 2]` as its values, and `[[1] [2]]` as its rows. Null for anything else. */
export function elements(text) {
  if (!text?.startsWith("[") || text.startsWith("[[[")) return null;
  const values = (inner) => inner.match(/[^\s[\]]+/g) ?? [];
  return text.startsWith("[[") ? text.match(/\[[^[\]]*\]/g).map(values) : values(text);
}

/** `s + 3` as where it starts and how far on it is. */
export function address(text = "") {
  const [start, sign = "+", steps = 0] = text.split(" ");
  return { start, offset: Number(sign + steps) };
}

/** The names in the array's subscripts at this depth, with those that they are set from or compared with. */
function subscripts(code, arrayNames, depth) {
  const subscript = new RegExp(
    String.raw`(?<![\w.])(?:${arrayNames.map(escaped).join("|")})(?:\[[^\]]*\]){${depth}}\[([^\]]*)\]`,
    "g",
  );
  const found = new Set([...code.matchAll(subscript)].flatMap((match) => namesIn(match[1])));
  const links = [
    ...[...code.matchAll(/(?<![\w.])(\w+)\s*=(?!=)([^;,]*)/g)].map(([, set, from]) => [set, namesIn(from)]),
    ...[...code.matchAll(/(?<![\w.])(\w+)\s*(?:[<>]=?|!=)\s*(?=(\w+)\b(?!\s*[[(.]))/g)].flatMap(([, a, b]) => [
      [a, [b]],
      [b, [a]],
    ]),
  ];
  for (let round = 0; round < MOST_LINKS; round++)
    for (const [, linked] of links.filter(([name]) => found.has(name))) linked.forEach((name) => found.add(name));
  return found;
}

/** The integer columns that stay within one step of the array. With no code to go by, all such that move. */
function counters({ columns, rows }, code, arrayNames, [first], depth) {
  const named = code && subscripts(code, arrayNames, depth);
  function fits(name, { values }) {
    const [whole, value] = [elements(values[first]), values[name]];
    return !whole?.length || (/^-?\d+$/.test(value) && value >= -1 && value <= (depth ? whole[0] : whole).length);
  }
  const moves = (name) => rows.some(({ values }) => values[name] !== rows[0].values[name]);
  return columns.filter((name) => (named ? named.has(name) : moves(name)) && rows.every((row) => fits(name, row)));
}

/** The fields of an array of structs are drawn as one array. */
export function arraysOf(loop, code) {
  const shapes = loop.shapes ?? [];
  const sample = (name) => loop.rows.map(({ values }) => elements(values[name])).find((each) => each?.length);
  const isGrid = (name) => Array.isArray(sample(name)[0]);
  const lengths = (name) => loop.rows.map(({ values }) => elements(values[name])?.length);
  const owner = (name) => name.replace(/\..*/, "");
  const groups = Map.groupBy(loop.columns.filter(sample), (name) =>
    isGrid(name) ? name : `${owner(name)} ${lengths(name)}`,
  );
  return [...groups.values()].map((columns) => {
    const names = [owner(columns[0]), ...columns];
    const starts = ({ targets }) =>
      targets.filter((each) => each.columns.includes(columns[0])).map((each) => each.start);
    return {
      columns,
      isGrid: isGrid(columns[0]),
      texts: columns.filter((name) => shapes.some((each) => each.column === name && each.kind === "text")),
      pointers: shapes
        .map((each) => ({ name: each.column, starts: starts(each) }))
        .filter((each) => each.starts.length),
      // For each dimension.
      counters: (isGrid(columns[0]) ? [0, 1] : [0]).map((depth) => counters(loop, code, names, columns, depth)),
    };
  });
}
