// Plays the word game: tiles are typed or tapped in at a cursor, or dragged to a square.

import { ARROWS, ask, button, fill, html, svg } from "../dom.js";
import { at, BLANK, boardTile, SIDE, squareName, squareOf, tileFace } from "./words.js";
import { Draft, tileFor } from "./words_draft.js";
import { startDrag } from "./words_drag.js";

const HELP =
  "Drag tiles, or pick a square and type or tap them. A second click, or Space, turns the word. " +
  "Shift with a letter plays a blank, a digit plays that tile of the rack, " +
  "Backspace takes one back, and Enter plays.";

export function createSeat({ board, setup, draftKey, play, preview, say }) {
  const [rows, cols] = [setup.board.length, setup.board[0].length];
  const alphabet = setup.tiles.map((tile) => tile.letter).filter((letter) => letter !== BLANK);
  const draft = new Draft(draftKey);
  const cursor = { row: (rows - 1) / 2, col: (cols - 1) / 2, down: false };
  const rack = html("div", { class: "rack", role: "group", "aria-label": "Your rack" });
  const actions = html("fieldset", { class: "row" });
  const surface = svg("rect", { class: "surface", width: cols * SIDE, height: rows * SIDE });
  const drafted = svg("g");
  let match, isMyTurn, previewed, isSending;

  board.overlay.append(surface, drafted);
  board.overlay.classList.add("overlay");
  board.overlay.setAttribute("tabindex", 0);
  board.overlay.setAttribute("role", "application");
  board.overlay.addEventListener("keydown", onKey);
  board.overlay.addEventListener("pointerdown", onBoardPointer);

  const focusBoard = () => board.overlay.focus({ preventScroll: true });

  function squareAt({ clientX, clientY }) {
    const box = surface.getBoundingClientRect();
    const row = Math.floor(((clientY - box.top) / box.height) * rows);
    const col = Math.floor(((clientX - box.left) / box.width) * cols);
    return row >= 0 && row < rows && col >= 0 && col < cols ? { row, col } : null;
  }

  function moveCursor(down, across) {
    const [row, col] = [cursor.row + down, cursor.col + across];
    const isInside = draft.onBoard(row, col) !== undefined;
    if (isInside) Object.assign(cursor, { row, col });
    return isInside;
  }

  function skipToFree() {
    while (!draft.isFree(cursor.row, cursor.col) && moveCursor(+cursor.down, +!cursor.down));
  }

  async function put(letter) {
    if (letter === BLANK) {
      const choices = alphabet.map((choice) => html("button", { class: "rack-tile", value: choice }, choice));
      letter = (await ask("The blank stands for", html("div", { class: "rack" }, choices))).toLowerCase();
    }
    skipToFree();
    if (letter) draft.place(squareName(cursor.row, cursor.col), letter);
    skipToFree();
    focusBoard();
    draw();
  }

  function drop(letter, event) {
    const square = squareAt(event);
    if (!square || !draft.isFree(square.row, square.col)) return draw();
    Object.assign(cursor, square);
    put(letter);
  }

  function type(key, wantsBlank) {
    const letter = setup.aliases[key.toUpperCase()] ?? key.toUpperCase();
    const held = draft.rack();
    if (!alphabet.includes(letter)) say(`${letter} is not a letter of this game. A digit plays that tile of the rack.`);
    else if (held.includes(letter) && !wantsBlank) put(letter);
    else if (held.includes(BLANK)) put(letter.toLowerCase());
    else say(`You hold no ${wantsBlank ? "blank" : letter}.`);
  }

  function takeBack() {
    const here = squareName(cursor.row, cursor.col);
    const name = draft.placed.has(here) ? here : [...draft.placed.keys()].at(-1);
    if (!name) return;
    draft.placed.delete(name);
    [cursor.row, cursor.col] = squareOf(name);
  }

  function onKey(event) {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (ARROWS[key]) moveCursor(...ARROWS[key]);
    else if (key === " ") cursor.down = !cursor.down;
    else if (key === "Backspace" || key === "Delete") takeBack();
    else if (key === "Escape") draft.clear();
    else if (key === "Enter") playDraft();
    else if (/^\d$/.test(key)) put(draft.rack()[(Number(key) + 9) % 10] ?? "");
    else if (/^\p{L}$/u.test(key)) type(key, event.shiftKey);
    else return;
    event.preventDefault();
    draw();
  }

  function onBoardPointer(event) {
    const square = squareAt(event);
    if (!square) return;
    const name = squareName(square.row, square.col);
    const letter = draft.placed.get(name);
    const lift = () => draft.placed.delete(name);
    const point = () => {
      const isAgain = square.row === cursor.row && square.col === cursor.col && wasFocused;
      Object.assign(cursor, square, { down: cursor.down !== (isAgain && !letter) });
      lift();
      draw();
    };
    const wasFocused = document.activeElement === board.overlay;
    if (letter) startDrag(event, tileFace(tileFor(letter), setup), (up) => lift() && drop(letter, up), point);
    else point();
  }

  async function send(notation) {
    isSending = true;
    if (await play(notation)) {
      draft.clear();
      // What the referee has just said stays on show.
      previewed = undefined;
    }
    isSending = false;
    draw();
  }

  function playDraft() {
    if (!draft.placed.size) say("Put tiles on the board first.");
    else if (draft.notation()) send(draft.notation());
    else say("The tiles must be in one row or column.");
  }

  async function exchange() {
    const isWholeRack = setup.exchange === "all";
    const boxes = [...draft.view.rack].map((value) =>
      html("input", { type: "checkbox", value, checked: isWholeRack, disabled: isWholeRack }),
    );
    const tiles = boxes.map((box) => html("label", { class: "rack-tile" }, box, tileFace(box.value, setup)));
    const title = isWholeRack ? "Exchange the whole rack?" : "Choose tiles to exchange";
    const yes = html("button", { value: "yes", class: "primary" }, "Exchange");
    if (!(await ask(title, html("div", { class: "rack" }, tiles), yes))) return;
    const chosen = boxes.filter((box) => box.checked).map((box) => box.value);
    if (chosen.length) send(`exchange ${chosen.join("")}`);
    else say("No tile was chosen, so nothing was exchanged.");
  }

  function redeemButton(name) {
    const toggle = () => {
      if (!draft.redeemed.delete(name)) draft.redeemed.add(name);
      focusBoard();
      draw();
    };
    return button(`Redeem ${draft.realLetter(name)} at ${name}`, toggle, { "aria-pressed": String(draft.redeemed.has(name)) });
  }

  function drawActions() {
    const { asked, pending, redeemable } = draft.view;
    if (isMyTurn && asked === "challenge") {
      const claim = `${match.players[pending.seat].name} played ${pending.words.join(", ")} for ${pending.points}.`;
      const accept = button("Accept", () => play("accept"), { class: "primary" });
      return fill(actions, html("p", {}, claim), accept, button("Challenge", () => play("challenge")));
    }
    const recall = () => {
      draft.clear();
      focusBoard();
      draw();
    };
    const pass = async () => (await ask("Pass this turn?", html("button", { value: "yes", class: "primary" }, "Pass"))) && send("pass");
    fill(
      actions,
      button("Play", playDraft, { class: "primary", disabled: !isMyTurn }),
      button("Recall", recall),
      button("Exchange", exchange, { disabled: !isMyTurn }),
      button("Pass", pass, { disabled: !isMyTurn }),
      redeemable.map(redeemButton),
    );
  }

  function rackTile(letter) {
    const face = () => tileFace(letter, setup);
    const onpointerdown = (event) => startDrag(event, face(), (up) => drop(letter, up), () => put(letter));
    // A click with no pointer behind it comes from the keyboard.
    const onclick = (event) => event.detail === 0 && put(letter);
    const label = letter === BLANK ? "blank" : letter;
    return button(face(), onclick, { class: "rack-tile", "aria-label": label, onpointerdown });
  }

  function draw() {
    draft.settle(draft.view);
    draft.save();
    // The buttons are about to be replaced, and the keyboard would be left nowhere.
    if ([rack, actions].some((part) => part.contains(document.activeElement))) focusBoard();
    fill(rack, draft.rack().map(rackTile));
    drawActions();
    const arrow = svg("path", { d: "M14 12l14 8-14 8z", transform: cursor.down && "rotate(90 20 20)" });
    fill(
      drafted,
      [...draft.redeemed].map((name) => boardTile(name, draft.realLetter(name), setup, "drafted")),
      [...draft.placed].map(([name, letter]) => boardTile(name, letter, setup, "drafted")),
      svg("g", { class: "cursor", transform: at(cursor.row, cursor.col) }, svg("rect", { width: SIDE, height: SIDE }), draft.isFree(cursor.row, cursor.col) && arrow),
    );
    board.overlay.setAttribute("aria-label", `Square ${squareName(cursor.row, cursor.col)}, ${cursor.down ? "down" : "across"}`);
    const notation = isMyTurn && draft.view.asked === "move" && draft.placed.size ? draft.notation() : undefined;
    if (isSending || notation === previewed) return;
    preview((previewed = notation));
    if (notation === null) say("The tiles must be in one row or column.");
  }

  function update({ view, isLive, ...turn }) {
    ({ match, isMyTurn } = turn);
    board.overlay.setAttribute("display", isLive ? "inline" : "none");
    if (!view) return;
    draft.view = view;
    draw();
  }

  const help = html("details", {}, html("summary", {}, "How to place tiles"), html("p", { class: "quiet" }, HELP));
  return { element: html("div", { class: "stack" }, rack, actions, help), update };
}
