// Lets the holder of a seat move, in any game. The game's own module turns gestures into notation.

import { ask, button, fill, html } from "./dom.js";
import { isOver, loadScript, setupOf, viewOf } from "./game.js";
import { createMover } from "./mover.js";
import { noteSeat } from "./unfinished.js";

export async function takeSeat(replay, seatToken, catchUp) {
  const { id, ruleset } = replay.match;
  const scripts = await loadScript(`${ruleset.game}_seat.js`);
  const { message, play, preview, say } = createMover(replay, seatToken, catchUp, scripts);

  async function resign() {
    const yes = html("button", { value: "yes", class: "danger" }, "Resign");
    if (await ask("Resign this game?", yes)) await play("resign");
  }

  const typed = html("input", { "aria-label": "A move in notation", placeholder: "or type a move", autocomplete: "off", autocapitalize: "off", required: true });
  const onsubmit = async (event) => {
    event.preventDefault();
    if (await play(typed.value)) typed.value = "";
  };
  const typing = html("fieldset", { class: "row" }, typed, html("button", {}, "Send"), button("Resign", resign));
  const seat = scripts.createSeat({ board: replay.board, setup: setupOf(replay.match), draftKey: `draft ${id} ${replay.match.seat}`, play, preview, say });
  const panel = document.getElementById("seat");
  fill(panel, seat.element, message, html("form", { onsubmit }, typing));

  replay.onShow = () => {
    const { match } = replay;
    const isMyTurn = replay.isAtLatest && match.to_move === match.seat;
    panel.hidden = isOver(match);
    noteSeat(match, isOver(match));
    seat.update({ match, view: viewOf(match), isMyTurn, isLive: replay.isAtLatest && !isOver(match) });
  };
}
