// Each seat's score, move by move.

import { fill, range, svg } from "./dom.js";
import { scoresAt } from "./game.js";
import { _ } from "./language.js";

const [WIDTH, HEIGHT, LEFT, EDGE] = [360, 110, 34, 9];

export function drawChart(element, match, shown, show, topMoves) {
  const count = match.move_count;
  if (!count) return;
  const scores = range(count + 1).map((move) => scoresAt(match, move));
  // In many added games only the last move scores.
  element.hidden = match.first_marks.length > 0 && !scores.slice(0, -1).flat().some(Boolean);
  const least = scores.reduce((low, row) => Math.min(low, ...row), 0);
  const most = scores.reduce((high, row) => Math.max(high, ...row), 1);
  const x = (move) => LEFT + ((WIDTH - LEFT - EDGE) * move) / Math.max(count, 1);
  const y = (score) => HEIGHT - EDGE - ((HEIGHT - 2 * EDGE) * (score - least)) / (most - least);
  const onclick = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const across = ((event.clientX - box.left) / box.width) * WIDTH;
    show(Math.round(((across - LEFT) / (WIDTH - LEFT - EDGE)) * count));
  };
  const attributes = { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", onclick };
  const grid = [least, most].map((score) => [
    svg("line", { class: "grid", x1: LEFT, x2: WIDTH - EDGE, y1: y(score), y2: y(score) }),
    svg("text", { class: "tick", x: LEFT - 6, y: y(score) }, score),
  ]);
  const series = match.players.map((_, seat) => {
    const points = scores.map((row, move) => `${x(move)},${y(row[seat])}`).join(" ");
    return svg("polyline", { class: `series seat-${seat}`, points });
  });
  const stars = topMoves.map(({ number, seat }) =>
    svg("text", { class: "star", x: x(number), y: y(scores[number][seat]) }, "★"),
  );
  const cursor = svg("line", { class: "cursor", x1: x(shown), x2: x(shown), y1: 0, y2: HEIGHT });
  fill(element, svg("svg", { ...attributes, "aria-label": _("Scores by move") }, grid, cursor, series, stars));
}
