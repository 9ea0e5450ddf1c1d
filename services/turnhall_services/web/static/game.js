// What the match page and the featured game share. docs/web.md describes a game's own scripts.

import { createBoard, drawHolding } from "./board.js";
import { createSeat } from "./board_seat.js";
import { html } from "./dom.js";
import { _ } from "./language.js";

// What a game gets for whatever its scripts leave out.
const DEFAULTS = {
  createBoard,
  createSeat,
  drawHolding,
  describeView: () => "",
  withheld: _("Downloads"),
};

const hasFile = (file) => document.body.dataset.gameFiles.split(" ").includes(file);

export const loadScript = async (file) => ({ ...DEFAULTS, ...(hasFile(file) && (await import(`./games/${file}`))) });

export async function loadGame(name) {
  const href = import.meta.resolve(`./games/${name}.css`);
  if (hasFile(`${name}.css`) && !document.querySelector(`link[href="${href}"]`)) {
    const link = html("link", { rel: "stylesheet", href });
    document.head.append(link);
    await new Promise((resolve) => (link.onload = link.onerror = resolve));
  }
  return loadScript(`${name}.js`);
}

// A game with no typed fields in the protos sends its setup and view as JSON text.
export const setupOf = (match) => match[`${match.ruleset.game}_setup`] ?? JSON.parse(match.setup_json || "null");

export const viewOf = (match) => (match.view_json ? JSON.parse(match.view_json) : match[match.ruleset.game]);

export const isOver = (match) => Boolean(match.outcome) || match.cancelled;

// Whether the seat has resigned or forfeited by the move shown. One out of turn has no ruling at first.
export function hasLeft(match, seat, shown = match.move_count) {
  const isLeaving = (ruling) => ruling.seat === seat && ruling.move === "resign" && ruling.forfeit !== "cancelled";
  return match.rulings.slice(0, shown).some(isLeaving) || (shown === match.move_count && match.resigned_seats.includes(seat));
}

// An update holds only the newest rulings.
export function merged(match, update) {
  const kept = match.rulings.slice(0, update.move_count - update.rulings.length);
  return { ...update, first_marks: match.first_marks ?? update.first_marks, rulings: [...kept, ...update.rulings] };
}

// `instead` is a move to draw in place of the last one shown.
export function drawPosition(board, match, shown, instead) {
  const rulings = match.rulings.slice(0, shown).map((ruling, at) => (instead && at === shown - 1 ? instead : ruling));
  const marks = new Map(match.first_marks.map(({ place, value }) => [place, value]));
  for (const ruling of rulings) {
    for (const { place, value } of ruling.marks) value ? marks.set(place, value) : marks.delete(place);
  }
  board.draw(marks, new Set(rulings.at(-1)?.marks.map((mark) => mark.place)), match.players);
}

export function scoresAt(match, shown) {
  if (shown === match.move_count) return match.outcome?.scores ?? match.scores;
  if (shown > 0) return match.rulings[shown - 1].scores;
  // Not every game starts from nothing.
  const { scores, lines } = match.rulings[0];
  return scores.map((score, seat) => lines.reduce((left, line) => left - (line.seat === seat ? line.points : 0), score));
}
