// Draws the word game. A mark's place is a square ("H8"), and its value a tile or a blank as notation writes it.

import { fill, html, range, svg } from "../dom.js";
import { _, ngettext } from "../language.js";
import { alphabetOf, BLANK } from "./words_letters.js";

export const SIDE = 40;
const MARGIN = 20;
const COLUMNS = "ABCDEFGHIJKLMNOPQRSTUVWXY";

// The traditional hatching: a diagonal, a cross, sparse lines across, dense lines down.
const PREMIUMS = {
  d: { name: "double-letter", label: _("Letter ×2"), hatching: "M0 40L40 0" },
  t: { name: "triple-letter", label: _("Letter ×3"), hatching: "M0 40L40 0M0 0L40 40" },
  D: { name: "double-word", label: _("Word ×2"), hatching: "M0 10h40M0 20h40M0 30h40" },
  T: { name: "triple-word", label: _("Word ×3"), hatching: range(7).map((line) => `M${5 * line + 5} 0v40`).join("") },
};

export const squareName = (row, col) => `${COLUMNS[col]}${row + 1}`;

export const squareOf = (name) => [Number(name.slice(1)) - 1, COLUMNS.indexOf(name[0])];

export const at = (row, col) => `translate(${col * SIDE} ${row * SIDE})`;

const valueOf = (letter, setup) => setup.tiles.find((tile) => tile.letter === letter)?.value;

export function boardTile(name, written, setup, classes) {
  const alphabet = alphabetOf(setup);
  const [letter, isBlank] = [alphabet.letterOf(written), alphabet.isBlank(written)];
  return svg(
    "g",
    { class: `tile ${classes}`, transform: at(...squareOf(name)), "data-tile": name },
    svg("rect", { x: 1, y: 1, width: SIDE - 2, height: SIDE - 2, rx: 4 }),
    isBlank && svg("circle", { class: "blank", cx: 20, cy: 20, r: 16 }),
    svg("text", { class: "letter", x: isBlank ? 20 : 18, y: isBlank ? 20 : 18 }, letter),
    !isBlank && svg("text", { class: "value", x: 37, y: 36 }, valueOf(letter, setup)),
  );
}

export const tileFace = (letter, setup) =>
  letter === BLANK ? [BLANK] : [letter, html("sub", {}, valueOf(letter, setup))];

export const drawHolding = (rack, setup) =>
  [...rack].map((letter) => html("span", { class: "rack-tile" }, tileFace(letter, setup)));

export const withheld = _("Racks and downloads");

export const hasTopMove = true;

export const describeView = ({ bag }) => ngettext("{n} in the bag", "{n} in the bag", bag);

// Racks are full while the bag lasts, so it is short of just the tiles that stand on the board (W5).
export function describeEarlier({ words_setup: setup, players, rulings }, shown) {
  let bag = setup.tiles.reduce((sum, { count }) => sum + count, 0) - players.length * setup.rack_size;
  let [stillIn, undrawn, answersDue] = [players.length, 0, 0];
  for (const { outcome, move, marks } of rulings.slice(0, shown)) {
    if (outcome === "played") {
      // A redeemed blank's square is marked too, and takes no tile from the bag.
      undrawn = marks.length - (move.split(";").length - 1);
      answersDue = setup.checking === "challenge" ? stillIn - 1 : 0;
    } else {
      answersDue = outcome === "dismissed" ? 0 : answersDue - 1;
      if (outcome === "upheld") undrawn = 0;
      if (outcome === "resigned") stillIn -= 1;
    }
    if (answersDue <= 0) [bag, undrawn] = [Math.max(0, bag - undrawn), 0];
  }
  return describeView({ bag });
}

// Each placement that was challenged off, with its challenge.
export const takenBack = (rulings) =>
  rulings
    .filter(({ outcome }) => outcome === "upheld")
    .map((challenge) => [rulings.findLast(({ outcome, number }) => outcome === "played" && number < challenge.number), challenge]);

function square(premium, transform) {
  const { name, label, hatching } = PREMIUMS[premium] ?? {};
  return svg(
    "g",
    { class: `square ${name ?? ""}`, transform },
    svg("rect", { width: SIDE, height: SIDE }),
    hatching && [svg("title", {}, label), svg("path", { d: hatching })],
  );
}

export function createBoard(setup) {
  const [rows, cols] = [setup.board.length, setup.board[0].length];
  const width = cols * SIDE;
  const legendScale = width / 600;
  const height = rows * SIDE + 32 * legendScale;
  const tiles = svg("g");
  const suggestion = svg("g");
  const overlay = svg("g");
  const legend = Object.entries(PREMIUMS).map(([premium, { label }], index) =>
    setup.board.join("").includes(premium) && [
      square(premium, `translate(${index * 150} 10) scale(0.5)`),
      svg("text", { x: index * 150 + 27, y: 20 }, label),
    ],
  );
  const element = svg(
    "svg",
    { class: "board words", viewBox: `${-MARGIN} ${-MARGIN} ${width + MARGIN + 4} ${height + MARGIN + 4}`, role: "group", "aria-label": _("The board") },
    svg(
      "g",
      { "aria-hidden": "true" },
      setup.board.map((premiums, row) => [...premiums].map((premium, col) => square(premium, at(row, col)))),
      svg("circle", { class: "centre", cx: width / 2, cy: (rows * SIDE) / 2, r: 7 }),
      svg(
        "g",
        { class: "labels" },
        range(cols).map((col) => svg("text", { x: (col + 0.5) * SIDE, y: -MARGIN / 2 }, COLUMNS[col])),
        range(rows).map((row) => svg("text", { x: -MARGIN / 2, y: (row + 0.5) * SIDE }, row + 1)),
      ),
      svg("g", { class: "legend", transform: `translate(0 ${rows * SIDE}) scale(${legendScale})` }, legend),
    ),
    tiles,
    suggestion,
    overlay,
  );

  function draw(marks, latest) {
    fill(tiles, [...marks].map(([name, letter]) => boardTile(name, letter, setup, latest.has(name) ? "latest" : "")));
  }

  // Where the move played lies on the same square, an outline leaves its tile to be read.
  function suggest(marks) {
    const isTaken = (place) => tiles.querySelector(`[data-tile="${place}"]`);
    fill(suggestion, marks.map(({ place, value }) => boardTile(place, value, setup, isTaken(place) ? "suggested outline" : "suggested")));
  }

  return { element, overlay, draw, suggest };
}
