// Draws Dots and Boxes. A mark's place is a line ("a1-b1") or a box's top-left dot ("a1").

import { fill, range, svg } from "../dom.js";
import { _ } from "../language.js";

export const STEP = 100;
const LETTERS = "abcdefghijklmnopqrstuvwxyz";

export const dotName = (row, col) => `${LETTERS[col]}${row + 1}`;

const pointOf = (dot) => [LETTERS.indexOf(dot[0]) * STEP, (Number(dot.slice(1)) - 1) * STEP];

function line(place, classes) {
  const [[x1, y1], [x2, y2]] = place.split("-").map(pointOf);
  return svg("line", { class: classes, "data-line": place, x1, y1, x2, y2 });
}

// The owner's shape, as beside their name, so that colour is not the only sign.
function box(place, seat) {
  const [x, y] = pointOf(place);
  const shape =
    seat === "0" ? svg("circle", { cx: 50, cy: 50, r: 15 }) : svg("path", { d: "M50 31l19 19-19 19-19-19z" });
  const attributes = { class: `box seat-${seat}`, transform: `translate(${x} ${y})` };
  return svg("g", attributes, svg("rect", { width: STEP, height: STEP }), shape);
}

export function createBoard({ rows, cols }) {
  // Labels keep a readable size as the board grows.
  const label = Math.max(rows, cols) * 2.2 + 5;
  const [before, after] = [label * 2.2 + 12, label + 16];
  const [width, height] = [cols, rows].map((dots) => (dots - 1) * STEP + before + after);
  const ink = svg("g");
  const suggestion = svg("g");
  const overlay = svg("g");
  const element = svg(
    "svg",
    { class: "board dots", viewBox: `${-before} ${-before} ${width} ${height}`, role: "group", "aria-label": _("Dots and Boxes, {rows} by {cols} dots", { rows, cols }) },
    svg(
      "g",
      { class: "labels", "font-size": label, "aria-hidden": "true" },
      range(cols).map((col) => svg("text", { x: col * STEP, y: -before / 2 - 5 }, LETTERS[col])),
      range(rows).map((row) => svg("text", { x: -before / 2 - 5, y: row * STEP }, row + 1)),
    ),
    ink,
    suggestion,
    overlay,
    range(rows).map((row) =>
      range(cols).map((col) => svg("circle", { class: "dot", cx: col * STEP, cy: row * STEP, r: 7 })),
    ),
  );

  function draw(marks, latest) {
    const [lines, boxes] = [[], []];
    for (const [place, seat] of marks) {
      if (!place.includes("-")) boxes.push(box(place, seat));
      else lines.push(latest.has(place) && line(place, "halo"), line(place, `line seat-${seat}`));
    }
    fill(ink, boxes, lines);
  }

  const suggest = (marks) => fill(suggestion, marks.map(({ place }) => place.includes("-") && line(place, "suggested")));

  return { element, overlay, draw, suggest };
}
