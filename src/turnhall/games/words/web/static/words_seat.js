// Plays the word game: tiles are typed or tapped in at a cursor, or dragged to a square.

import { ARROWS, ask, button, fill, html, sentence, svg } from "../dom.js";
import { _, listed, pgettext, translated } from "../language.js";
import { at, boardTile, SIDE, squareName, squareOf, tileFace } from "./words.js";
import { Draft } from "./words_draft.js";
import { allowDragging, startDrag } from "./words_drag.js";
import { alphabetOf, BLANK } from "./words_letters.js";

const HELP = [
  _("Drag tiles, or pick a square and type or tap them. A second click, or Space, turns the word."),
  _("Shift with a letter plays a blank, a digit plays that tile of the rack, Backspace takes one back, and Enter plays."),
].join(" ");
const NOT_IN_LINE = _("The tiles must be in one row or column.");

// What to ask before a move is made, given its preview.
export function warningBefore({ ruling, ends_game }) {
  const ending = ends_game ? [_("This ends the game, and the tiles left on each rack count against their player.")] : [];
  if (ruling.outcome === "withdrawn") {
    const reasons = [`${sentence(translated(ruling.note))}.`, _("You would take the tiles back and lose the turn."), ...ending];
    return { question: _("Play {move} anyway?", { move: ruling.move }), reasons, yes: _("Play anyway") };
  }
  if (ruling.outcome === "passed") {
    return { question: _("Pass this turn?"), reasons: ending, yes: ends_game ? _("Pass and end the game") : _("Pass") };
  }
  if (ruling.outcome === "exchanged" && ends_game) {
    return { question: _("Exchange anyway?"), reasons: ending, yes: _("Exchange and end the game") };
  }
}

export function createSeat({ board, setup, draftKey, play, preview, say, showLatest }) {
  const [rows, cols] = [setup.board.length, setup.board[0].length];
  const alphabet = alphabetOf(setup);
  const draft = new Draft(draftKey, alphabet);
  const cursor = { row: (rows - 1) / 2, col: (cols - 1) / 2, down: false };
  const rack = html("div", { class: "rack", role: "group", "aria-label": _("Your rack") });
  const actions = html("fieldset", { class: "row actions" });
  const redemptions = html("fieldset", { class: "row redemptions" });
  const surface = svg("rect", { class: "surface", width: cols * SIDE, height: rows * SIDE });
  const drafted = svg("g");
  let match, isMyTurn, previewed, drawnRack, drawnActions, pressed;

  board.overlay.append(surface, drafted);
  board.overlay.classList.add("overlay");
  board.overlay.setAttribute("tabindex", 0);
  board.overlay.setAttribute("role", "application");
  board.overlay.addEventListener("keydown", onKey);
  board.overlay.addEventListener("pointerdown", onBoardPointer);
  board.overlay.addEventListener("click", onBoardClick);
  allowDragging(board.element);
  allowDragging(rack);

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

  const advance = () => moveCursor(+cursor.down, +!cursor.down);

  function skipToFree() {
    while (!draft.isFree(cursor.row, cursor.col) && advance());
  }

  // The cursor stops on the next square even if a tile lies there, so that a word can be typed through it.
  async function put(letter) {
    if (letter === BLANK) {
      const choices = alphabet.letters.map((choice) => html("button", { class: "rack-tile", value: choice }, choice));
      letter = alphabet.blankFor(await ask(_("The blank stands for"), html("div", { class: "rack" }, choices)));
    }
    skipToFree();
    if (letter && draft.place(squareName(cursor.row, cursor.col), letter)) advance();
    focusBoard();
    draw();
  }

  // A tile from the board goes to the rack if it is dropped outside, and stays if the square is taken.
  function drop(letter, event, from) {
    const square = squareAt(event);
    if (square && !draft.isFree(square.row, square.col)) return;
    draft.placed.delete(from);
    if (!square) return draw();
    Object.assign(cursor, square);
    put(letter);
  }

  // Returns why not, if the letter can't be typed.
  function type(key, hasShift) {
    const letter = alphabet.typed(key);
    // Where a letter has no case, Shift may be how the keyboard gives it.
    const wantsBlank = hasShift && alphabet.hasCase(letter);
    const held = draft.rack();
    if (!alphabet.letters.includes(letter)) return _("{letter} is not a letter of this game. A digit plays that tile of the rack.", { letter });
    if (alphabet.letterOf(draft.onBoard(cursor.row, cursor.col)) === letter) advance();
    else if (held.includes(wantsBlank ? BLANK : letter)) put(wantsBlank ? alphabet.blankFor(letter) : letter);
    else if (wantsBlank) return _("You hold no blank.");
    else if (!held.includes(BLANK)) return _("You hold no {letter}.", { letter });
    else if (alphabet.hasCase(letter)) return _("You hold no {letter}. To play a blank for it, type it with Shift.", { letter });
    else return _("You hold no {letter}. To play a blank for it, type a question mark.", { letter });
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
    // Many keyboards give letters such as Ґ and ß with AltGr, which Windows reports as Ctrl and Alt.
    if ((event.ctrlKey || event.metaKey || event.altKey) && !(key.length === 1 && event.getModifierState("AltGraph"))) return;
    let complaint;
    if (ARROWS[key]) moveCursor(...ARROWS[key]);
    else if (key === " ") cursor.down = !cursor.down;
    else if (key === "Backspace" || key === "Delete") takeBack();
    else if (key === "Escape") draft.clear();
    else if (key === "Enter") complaint = playDraft();
    else if (/^\d$/.test(key)) put(draft.rack()[(Number(key) + 9) % 10] ?? "");
    else if (key === BLANK && draft.rack().includes(BLANK)) put(BLANK);
    else if (/^[\p{L}'’]$/u.test(key)) complaint = type(key, event.shiftKey);
    else return;
    event.preventDefault();
    draw();
    complain(complaint);
  }

  // It stays until the next gesture, which brings the preview back.
  function complain(text) {
    if (!text) return;
    say(text);
    previewed = "";
  }

  function onBoardPointer(event) {
    const square = squareAt(event);
    const name = square && squareName(square.row, square.col);
    const letter = draft.placed.get(name);
    const lift = () => {
      draft.placed.delete(name);
      Object.assign(cursor, square);
      focusBoard();
      draw();
    };
    if (letter) startDrag(event, tileFace(alphabet.tileFor(letter), setup), (up) => drop(letter, up, name), lift);
    // The cursor waits for the click, since a finger may only be scrolling the page.
    pressed = square && !letter && { square, wasFocused: document.activeElement === board.overlay };
  }

  function onBoardClick() {
    if (!pressed) return;
    const { square, wasFocused } = pressed;
    const isAgain = square.row === cursor.row && square.col === cursor.col && wasFocused;
    Object.assign(cursor, square, { down: cursor.down !== isAgain });
    pressed = null;
    focusBoard();
    draw();
  }

  async function send(notation) {
    const isPlayed = await play(notation);
    if (!isPlayed) return;
    draft.clear();
    draw();
  }

  // Returns why not, if there is nothing to send.
  function playDraft() {
    if (!isMyTurn) return _("It is not your turn yet.");
    if (!draft.placed.size) return _("Put tiles on the board first.");
    if (!draft.notation()) return NOT_IN_LINE;
    send(draft.notation());
  }

  async function exchange() {
    const isWholeRack = setup.exchange === "all";
    const boxes = [...draft.view.rack].map((value) =>
      html("input", { type: "checkbox", value, checked: isWholeRack, disabled: isWholeRack }),
    );
    const tiles = boxes.map((box) => html("label", { class: "rack-tile" }, box, tileFace(box.value, setup)));
    const title = isWholeRack ? _("Exchange the whole rack?") : _("Choose tiles to exchange");
    const yes = html("button", { value: "yes", class: "primary" }, _("Exchange"));
    if (!(await ask(title, html("div", { class: "rack exchanging" }, tiles), yes))) return;
    const chosen = boxes.filter((box) => box.checked).map((box) => box.value);
    if (chosen.length) send(`exchange ${chosen.join("")}`);
    else complain(_("No tile was chosen, so nothing was exchanged."));
  }

  function redeemButton(name) {
    const toggle = () => {
      if (!draft.redeemed.delete(name)) draft.redeemed.add(name);
      focusBoard();
      draw();
    };
    const label = _("Redeem {letter} at {square}", { letter: draft.realLetter(name), square: name });
    return button(label, toggle, { "aria-pressed": String(draft.redeemed.has(name)) });
  }

  function drawActions() {
    const { asked, pending, redeemable } = draft.view;
    const wanted = JSON.stringify([isMyTurn, pending, redeemable, [...draft.redeemed]]);
    if (wanted === drawnActions) return;
    drawnActions = wanted;
    const mustAnswer = isMyTurn && asked === "challenge";
    fill(redemptions, !mustAnswer && redeemable.map(redeemButton));
    if (mustAnswer) {
      const { name } = match.players[pending.seat];
      const claim = _("{name} played {words} for {points}.", { name, words: listed(pending.words), points: pending.points });
      const accept = button(_("Accept"), () => play("accept"), { class: "primary" });
      return fill(actions, html("p", {}, claim), accept, button(_("Challenge"), () => play("challenge")));
    }
    const recall = () => {
      draft.clear();
      focusBoard();
      draw();
    };
    fill(
      actions,
      button(pgettext("move", "Play"), () => complain(playDraft()), { class: "primary", disabled: !isMyTurn }),
      button(pgettext("tiles", "Recall"), recall),
      button(_("Exchange"), exchange, { disabled: !isMyTurn }),
      button(_("Pass"), () => send("pass"), { disabled: !isMyTurn }),
    );
  }

  function rackTile(letter) {
    const face = () => tileFace(letter, setup);
    const onpointerdown = (event) => {
      showLatest();
      startDrag(event, face(), (up) => drop(letter, up), () => put(letter));
    };
    // A click with no pointer behind it comes from the keyboard.
    const onclick = (event) => event.detail === 0 && put(letter);
    const label = letter === BLANK ? _("blank") : letter;
    return button(face(), onclick, { class: "rack-tile", "aria-label": label, onpointerdown });
  }

  function draw(keepsComplaint = false) {
    draft.settle(draft.view);
    draft.save();
    const focused = document.activeElement;
    // A tile or a button that is replaced under a finger would lose the touch.
    if (drawnRack !== draft.rack().join("")) fill(rack, draft.rack().map(rackTile));
    drawnRack = draft.rack().join("");
    drawActions();
    // If its button has gone, the keyboard would be left nowhere.
    if (!focused.isConnected) focusBoard();
    const arrow = svg("path", { d: "M14 12l14 8-14 8z", transform: cursor.down && "rotate(90 20 20)" });
    fill(
      drafted,
      [...draft.redeemed].map((name) => boardTile(name, draft.realLetter(name), setup, "drafted")),
      [...draft.placed].map(([name, letter]) => boardTile(name, letter, setup, "drafted")),
      svg("g", { class: "cursor", transform: at(cursor.row, cursor.col) }, svg("rect", { width: SIDE, height: SIDE }), draft.isFree(cursor.row, cursor.col) && arrow),
    );
    const square = squareName(cursor.row, cursor.col);
    board.overlay.setAttribute("aria-label", cursor.down ? _("Square {square}, down", { square }) : _("Square {square}, across", { square }));
    const notation = isMyTurn && draft.view.asked === "move" && draft.placed.size ? draft.notation() : undefined;
    const wanted = `${match.move_count} ${notation}`;
    if (wanted === previewed || (keepsComplaint && previewed === "")) return;
    previewed = wanted;
    notation === null ? say(NOT_IN_LINE) : preview(notation);
  }

  function update({ view, isLive, match: latest }) {
    const isSamePosition = match?.move_count === latest.move_count;
    match = latest;
    // The controls stay as they are while an earlier move is shown, since using one leads back.
    isMyTurn = match.to_move === match.seat;
    board.overlay.setAttribute("display", isLive ? "inline" : "none");
    if (!view) return;
    draft.view = view;
    draw(isSamePosition);
  }

  const help = html("details", {}, html("summary", {}, _("How to place tiles")), html("p", { class: "quiet" }, HELP));
  return { element: html("div", { class: "word-seat" }, rack, actions, redemptions, help), update };
}
