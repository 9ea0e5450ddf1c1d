// Lets the holder of a seat move, in any game. The game's own module turns gestures into notation.

import { ask, button, fill, html, sentence } from "./dom.js";
import { hasLeft, isOver, loadScript, setupOf, viewOf } from "./game.js";
import { api } from "./hall.js";
import { _, translated } from "./language.js";
import { createMover } from "./mover.js";

export async function takeSeat(replay, seatToken, catchUp) {
  const { id, ruleset } = replay.match;
  const scripts = await loadScript(`${ruleset.game}_seat.js`);
  const { message, play, preview, say } = createMover(replay, seatToken, catchUp, scripts);

  async function resign() {
    const yes = html("button", { value: "yes", class: "danger" }, _("Resign"));
    if (!(await ask(_("Resign this game?"), yes))) return;
    // With no move number, so that it holds whatever the others have played meanwhile.
    const body = { move: { notation: "resign" } };
    const { refusal } = await api(`/matches/${id}/moves`, { seatToken, body }).catch((error) => ({ refusal: error }));
    if (refusal) say(sentence(translated(refusal.message)));
    await catchUp();
  }

  const typed = html("input", { "aria-label": _("A move in notation"), placeholder: _("or type a move"), autocomplete: "off", autocapitalize: "off", required: true });
  const onsubmit = async (event) => {
    event.preventDefault();
    if (await play(typed.value)) typed.value = "";
  };
  const typing = html("fieldset", { class: "row" }, typed, html("button", {}, _("Send")), button(_("Resign"), resign));
  const seat = scripts.createSeat({ board: replay.board, setup: setupOf(replay.match), draftKey: `draft ${id} ${replay.match.seat}`, play, preview, say, showLatest: () => replay.showLatest() });
  const panel = document.getElementById("seat");
  fill(panel, seat.element, message, html("form", { onsubmit }, typing));

  replay.onShow = () => {
    const { match } = replay;
    const isMyTurn = replay.isAtLatest && match.to_move === match.seat;
    const isPlaying = !isOver(match) && !hasLeft(match, match.seat);
    panel.hidden = !isPlaying;
    seat.update({ match, view: viewOf(match), isMyTurn, isLive: replay.isAtLatest && isPlaying });
  };
}
