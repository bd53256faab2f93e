// A level's `line` counts in its `code`, where each header follows the file under a heading. People get the file's own.

const HEADING = /^\/\/ ==== (.+) ====$/;

// Those of the level on the page.
let places = [];

export const linesOf = (code) => code.replace(/\r\n?/g, "\n").trimEnd().split("\n");

export function noteLines(code) {
  let place = { header: "", number: 0 };
  places = linesOf(code ?? "").map((text) => {
    const header = text.match(HEADING)?.[1];
    place = header ? { header, number: 0 } : { header: place.header, number: place.number + 1 };
    return place;
  });
}

/** A heading's number is 0. */
export const placeOf = (line) => places[line - 1] ?? { header: "", number: line };

/** "7", or "7 of list.h". */
export function lineName(line) {
  const { header, number } = placeOf(line);
  return header ? `${number} of ${header}` : String(number);
}
