// What the match page and the featured game share. A game is found by its name:
//   games/NAME.js       createBoard(setup) gives {element, draw(marks, latest)};
//                       optionally drawHolding(text, setup) and describeView(view)
//   games/NAME_seat.js  createSeat(table) gives {element, update(match, isMyTurn, isLive)}
//   games/NAME.css

import { html } from "./dom.js";

export async function loadGame(name) {
  const href = import.meta.resolve(`./games/${name}.css`);
  if (!document.querySelector(`link[href="${href}"]`)) {
    const link = html("link", { rel: "stylesheet", href });
    document.head.append(link);
    await new Promise((resolve) => (link.onload = link.onerror = resolve));
  }
  return import(`./games/${name}.js`);
}

export const setupOf = (match) => match[`${match.ruleset.game}_setup`];

export const isOver = (match) => Boolean(match.outcome) || match.cancelled;

// An update holds only the newest rulings.
export function merged(match, update) {
  const kept = match.rulings.slice(0, update.move_count - update.rulings.length);
  return { ...update, rulings: [...kept, ...update.rulings] };
}

export function drawPosition(board, match, shown) {
  const marks = new Map();
  for (const ruling of match.rulings.slice(0, shown)) {
    for (const { place, value } of ruling.marks) value ? marks.set(place, value) : marks.delete(place);
  }
  board.draw(marks, new Set(match.rulings[shown - 1]?.marks.map((mark) => mark.place)));
}

export function scoresAt(match, shown) {
  if (shown === match.move_count) return match.outcome?.scores ?? match.scores;
  return match.rulings[shown - 1]?.scores ?? match.players.map(() => 0);
}
