// Graphs over a match's moves.

import { fill, range, svg } from "./dom.js";
import { scoresAt } from "./game.js";
import { _ } from "./language.js";

const [WIDTH, HEIGHT, LEFT, EDGE] = [360, 110, 42, 9];

// The first and last ticks are its range. `content` draws with the two scales, and a click shows a move.
export function plot({ count, ticks, label = String, title, shown, show }, content) {
  const [least, most] = [ticks[0], ticks.at(-1)];
  const x = (move) => LEFT + ((WIDTH - LEFT - EDGE) * move) / count;
  const y = (value) => HEIGHT - EDGE - ((HEIGHT - 2 * EDGE) * (value - least)) / (most - least);
  const onclick = (event) => {
    const across = new DOMPoint(event.clientX, event.clientY).matrixTransform(event.currentTarget.getScreenCTM().inverse()).x;
    show(Math.round(((across - LEFT) / (WIDTH - LEFT - EDGE)) * count));
  };
  const grid = ticks.map((value) => [
    svg("line", { class: "grid", x1: LEFT, x2: WIDTH - EDGE, y1: y(value), y2: y(value) }),
    svg("text", { class: "tick", x: LEFT - 6, y: y(value) }, label(value)),
  ]);
  const cursor = svg("line", { class: "cursor", x1: x(shown), x2: x(shown), y1: 0, y2: HEIGHT });
  return svg("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title, onclick }, grid, cursor, content(x, y));
}

export function drawChart(element, match, shown, show, topMoves) {
  const count = match.move_count;
  if (!count) return;
  const scores = range(count + 1).map((move) => scoresAt(match, move));
  // In many added games only the last move scores.
  element.hidden = match.first_marks.length > 0 && !scores.slice(0, -1).flat().some(Boolean);
  const least = scores.reduce((low, row) => Math.min(low, ...row), 0);
  const most = scores.reduce((high, row) => Math.max(high, ...row), 1);
  const content = (x, y) => [
    match.players.map((player, seat) => {
      const points = scores.map((row, move) => `${x(move)},${y(row[seat])}`).join(" ");
      return svg("polyline", { class: `series seat-${seat}`, points });
    }),
    topMoves.map(({ number, seat }) => svg("text", { class: "star", x: x(number), y: y(scores[number][seat]) }, "★")),
  ];
  fill(element, plot({ count, ticks: [least, most], title: _("Scores by move"), shown, show }, content));
}
