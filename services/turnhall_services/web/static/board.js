// Draws any game that has no script of its own, from the marks of a `gamekit.Board` or of its text.

import { fill, html, range, svg } from "./dom.js";
import { _, translated } from "./language.js";

const STEP = 100;
const HEX_ROW = STEP * Math.sin(Math.PI / 3);
const HEXAGON = "M0-57.7l50 28.9v57.7L0 57.7l-50-28.9v-57.7z";
// Each seat's shape, as beside its name, so that colour is not the only sign.
const EMBLEMS = ["M-12 0a12 12 0 1 0 24 0a12 12 0 1 0-24 0", "M0-15l15 15-15 15-15-15z", "M-11-11h22v22h-22z", "M0-15l15 26h-30z", "M0 15l15-26h-30z", "M-15-6h30v12h-30z"];
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const NAME_CHARACTERS = 13;
const LINE_HEIGHT = 20;
const CHARACTER_WIDTH = 9.7;

const PLACE = /^[\d.]+,[\d.]+$/;

const write = (text, room, size = 44, more = {}) => svg("text", { "font-size": Math.min(size, (1.7 * room) / [...text].length), ...more }, text);

const SHAPES = {
  disc: (seat, text) => [svg("circle", { class: "body", r: 40 }), text ? write(text, 64) : seat !== null && svg("path", { class: "emblem", d: EMBLEMS[seat] })],
  spot: (seat, text) => [svg("circle", { class: "body", r: 12 }), text && write(text, 80, 24, { y: 32 })],
  card: (seat, text) => [svg("rect", { class: "body", x: -34, y: -46, width: 68, height: 92, rx: 9 }), write(text || "?", 56, 38)],
  die(seat, text) {
    const pips = PIPS[text - 1]?.map((at) => svg("circle", { class: "pip", cx: ((at % 3) - 1) * 20, cy: (Math.floor(at / 3) - 1) * 20, r: 7 }));
    return [svg("rect", { class: "body", x: -39, y: -39, width: 78, height: 78, rx: 14 }), pips ?? write(text || "?", 60)];
  },
  label: (seat, text) => text && write(text, 96, 40),
  // It may run on over the place to its right.
  name(seat, text, players) {
    const letters = [...(players?.[seat]?.name ?? "")];
    const name = letters.length > NAME_CHARACTERS ? `${letters.slice(0, NAME_CHARACTERS - 1).join("")}…` : letters.join("");
    return [svg("path", { class: "emblem", d: EMBLEMS[seat], transform: "translate(-34 0) scale(.8)" }), name && write(name, 160, 28, { x: -14 })];
  },
};

function background({ columns, rows, style }, at) {
  const [right, bottom] = [columns.length - 1, rows.length - 1];
  const each = (draw) => range(rows.length).map((y) => range(columns.length).map((x) => draw(x, y, { transform: `translate(${at(x, y)})` })));
  const frame = svg("rect", { class: "frame", x: -54, y: -54, width: right * STEP + 108, height: bottom * STEP + 108, rx: 14 });
  if (style === "plain") return [];
  if (style === "hexes") return each((x, y, placed) => svg("path", { class: "cell", d: HEXAGON, ...placed }));
  if (style === "holes") return [frame, each((x, y, placed) => svg("circle", { class: "cell", r: 41, ...placed }))];
  if (style === "points") {
    const across = rows.map((label, y) => `M0 ${y * STEP}h${right * STEP}`);
    const down = columns.map((label, x) => `M${x * STEP} 0v${bottom * STEP}`);
    return [frame, svg("path", { class: "grid", d: [...across, ...down].join("") })];
  }
  return each((x, y, placed) => svg("rect", { class: `cell ${(x + y) % 2 ? "odd" : ""}`, x: -50, y: -50, width: STEP, height: STEP, ...placed }));
}

export function createBoard() {
  const [ground, ink, overlay] = range(3).map(() => svg("g"));
  const element = svg("svg", { class: "board shared", role: "group", "aria-label": _("The board") }, ground, ink, overlay);
  const board = { element, overlay, draw };
  let frameDrawn;
  let captionAt;

  function drawFrame(frame) {
    const { columns, rows, style } = frame;
    const at = (x, y) => (style === "hexes" ? [(x + y / 2) * STEP, y * HEX_ROW] : [x * STEP, y * STEP]);
    // Labels keep a readable size as the board grows.
    const size = Math.max(columns.length, rows.length) * 1.9 + 12;
    const [left, top] = [rows, columns].map((labels) => 64 + (labels.some(Boolean) ? size * 1.6 : 0));
    const [right, bottom] = at(columns.length - 1, rows.length - 1);
    const label = (text, [x, y]) => text && svg("text", { x, y }, text);
    const labels = [columns.map((text, x) => label(text, [at(x, 0)[0], -60 - size * 0.8])), rows.map((text, y) => label(text, [at(0, y)[0] - 60 - size * 0.8, at(0, y)[1]]))];
    captionAt = { x: right / 2, y: bottom + 64 + size * 0.7, size: size * 1.2, room: right + STEP };
    element.setAttribute("viewBox", [-left, -top, left + right + 64, top + bottom + 64 + (frame.hasCaption ? size * 1.8 : 0)].join(" "));
    element.setAttribute("class", `board shared ${style}`);
    fill(ground, background(frame, at), svg("g", { class: "labels", "font-size": size, "aria-hidden": "true" }, labels));
    board.pointOf = (place) => at(...place.split(",").map(Number));
  }

  function drawText(marks, latest) {
    const lines = range(marks.size).map((number) => [`text ${number}`, marks.get(`text ${number}`)?.slice(1) ?? ""]);
    // Such as the notice that a position is hidden.
    if (lines.length === 1) lines[0][1] = translated(lines[0][1]);
    const width = Math.max(30, ...lines.map(([, line]) => [...line].length)) * CHARACTER_WIDTH;
    element.setAttribute("viewBox", [-10, -10, width + 20, Math.max(6, lines.length) * LINE_HEIGHT + 20].join(" "));
    element.setAttribute("class", "board shared as-text");
    frameDrawn = null;
    fill(ground);
    fill(ink, lines.map(([place, line], number) => svg("text", { class: latest.has(place) && "changed", y: (number + 0.5) * LINE_HEIGHT }, line)));
  }

  function draw(marks, latest, players) {
    if (!marks.has("board")) return drawText(marks, latest);
    const caption = JSON.parse(marks.get("caption"));
    const frame = { ...JSON.parse(marks.get("board")), hasCaption: Boolean(caption) };
    if (frameDrawn !== (frameDrawn = JSON.stringify(frame))) drawFrame(frame);
    const [lines, pieces] = [[], []];
    for (const [place, value] of marks) {
      if (place.startsWith("line ")) {
        const [[x1, y1], [x2, y2]] = place.split(" ").slice(1).map(board.pointOf);
        lines.push(svg("line", { class: `seat-${value}`, x1, y1, x2, y2 }));
      } else if (PLACE.test(place)) {
        const [shape, seat, text] = JSON.parse(value);
        const classes = `piece ${shape} seat-${seat} ${text ? "" : "blank"} ${latest.has(place) ? "changed" : ""}`;
        pieces.push(svg("g", { class: classes, "data-place": place, transform: `translate(${board.pointOf(place)})` }, SHAPES[shape](seat, text, players)));
      }
    }
    const { x, y, size, room } = captionAt;
    fill(ink, lines, pieces, caption && write(caption, room, size, { x, y }));
  }

  return board;
}

export const drawHolding = (text) => html("span", { class: "quiet" }, text);
