// Plays any game that has no script of its own: by clicks on the shared board, or from a list of moves.

import { ARROWS, button, fill, html, svg } from "./dom.js";
import { _ } from "./language.js";

const MOVES_LISTED = 200;
const FILTER_FROM = 25;

export function createSeat({ board, play }) {
  const help = html("p", { class: "quiet" });
  const filter = html("input", { type: "search", "aria-label": _("Find a move"), placeholder: _("Find a move"), oninput: () => drawList() });
  const list = html("div", { class: "legal-moves", role: "group", "aria-label": _("Legal moves") });
  let ways = [];
  let unplaced = [];
  let clicked = [];
  let position;
  let focused;

  function drawList() {
    const found = unplaced.filter((move) => move.toLowerCase().includes(filter.value.trim().toLowerCase()));
    fill(list, found.slice(0, MOVES_LISTED).map((move) => button(move, () => play(move), { class: "small" })), found.length > MOVES_LISTED && "…");
  }

  const following = (path) => ways.filter(({ places }) => path.every((place, index) => places[index] === place));

  function click(place) {
    // A click that doesn't go on with the move starts another, or takes the choice back.
    const isAgain = clicked.at(-1) === place && following([...clicked, place]).length === 0;
    const path = isAgain ? [] : [[...clicked, place], [place], []].find((each) => following(each).length > 0);
    const whole = following(path).filter(({ places }) => places.length === path.length);
    const moves = [...new Set(following(path).map(({ move }) => move))];
    clicked = moves.length === 1 && whole.length > 0 ? [] : path;
    if (moves.length === 1 && whole.length > 0) play(moves[0]);
    drawTargets();
  }

  function step(from, [down, across]) {
    const [x, y] = from.split(",").map(Number);
    const distance = (target) => {
      const [dx, dy] = target.dataset.place.split(",").map((value, axis) => value - [x, y][axis]);
      return dx * across + dy * down > 0 ? Math.abs(dx) * (across ? 1 : 100) + Math.abs(dy) * (down ? 1 : 100) : Infinity;
    };
    const ahead = [...board.overlay.children].filter((target) => distance(target) < Infinity);
    ahead.sort((a, b) => distance(a) - distance(b))[0]?.focus();
  }

  function target(place, moves) {
    const onkeydown = (event) => {
      if (event.key === "Enter" || event.key === " ") click(place);
      else if (ARROWS[event.key]) step(place, ARROWS[event.key]);
      else return;
      event.preventDefault();
    };
    const isNext = following([...clicked, place]).length > 0;
    const attributes = {
      class: `target ${clicked.includes(place) ? "chosen" : isNext ? "next" : ""}`,
      role: "button",
      "aria-label": moves.join(", "),
      "data-place": place,
      tabindex: -1,
      transform: `translate(${board.pointOf(place)})`,
      onclick: () => click(place),
      onfocus: () => (focused = place),
      onkeydown,
    };
    return svg("g", attributes, svg("rect", { x: -50, y: -50, width: 100, height: 100 }), svg("circle", { class: "ring", r: 44 }), svg("circle", { class: "hint", r: 9 }));
  }

  function drawTargets() {
    const movesAt = new Map();
    const add = (place, move) => place && movesAt.set(place, [...new Set([...(movesAt.get(place) ?? []), move])]);
    for (const { move, places } of following(clicked)) add(places[clicked.length], move);
    for (const { move, places } of ways) add(places[0], move);
    for (const place of clicked) if (!movesAt.has(place)) movesAt.set(place, [place]);
    // Where the same clicks make several moves, as in a promotion, the list settles it.
    const tied = following(clicked).filter(({ places }) => clicked.length > 0 && places.length === clicked.length);
    unplaced = [...tied.map(({ move }) => move), ...(position?.unplaced ?? [])];
    drawList();
    if (!board.pointOf) return;
    const hadFocus = board.overlay.contains(document.activeElement) || (focused && document.activeElement === document.body);
    fill(board.overlay, [...movesAt].map(([place, moves]) => target(place, moves)));
    const targets = [...board.overlay.children];
    const current = targets.find(({ dataset }) => dataset.place === focused) ?? targets[0];
    current?.setAttribute("tabindex", 0);
    if (hadFocus) current?.focus({ preventScroll: true });
  }

  function update({ match, isMyTurn }) {
    const key = isMyTurn ? match.move_count : -1;
    if (position?.key === key) return;
    const legal = isMyTurn ? match.legal : [];
    ways = board.pointOf ? legal.flatMap(({ move, clicks }) => clicks.map((way) => ({ move, places: way.split(" ") }))) : [];
    position = { key, unplaced: legal.filter(({ clicks }) => !board.pointOf || clicks.length === 0).map(({ move }) => move) };
    clicked = [];
    Object.assign(filter, { value: "", hidden: position.unplaced.length < FILTER_FROM });
    if (isMyTurn) help.textContent = ways.length > 0 ? _("Click the board. There, the arrow keys choose a place and Enter clicks it.") : _("Choose a move.");
    board.overlay?.setAttribute("class", `seat-${match.seat}`);
    drawTargets();
  }

  return { element: [help, filter, list], update };
}
