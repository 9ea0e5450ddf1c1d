// Lets the holder of a seat move, in any game. The game's own module turns gestures into notation.

import { ask, button, fill, html, ruleLink, sentence, signed } from "./dom.js";
import { isOver, loadScript, setupOf, viewOf } from "./game.js";
import { api } from "./hall.js";
import { scoreLines } from "./rulings.js";
import { noteSeat } from "./unfinished.js";

export async function takeSeat(replay, seatToken, catchUp) {
  const { id, ruleset } = replay.match;
  const message = html("div", { id: "seat-message", role: "status" });
  const remark = (text, rule, kind) => html("p", { class: kind }, sentence(text), " ", ruleLink(rule));
  const send = (step, body) =>
    api(`/matches/${id}/${step}`, { seatToken, body }).catch((error) => ({ refusal: error }));
  let newest = 0;
  let isSending = false;

  async function play(notation) {
    if (isSending) return false;
    isSending = true;
    newest += 1;
    const { ruling, refusal } = await send("moves", { move: { notation }, after_move: replay.match.move_count });
    fill(message, refusal && remark(refusal.message, refusal.rule, "bad"), ruling?.note && remark(ruling.note, ruling.rule));
    await catchUp();
    isSending = false;
    return !refusal;
  }

  async function preview(notation) {
    const mine = (newest += 1);
    if (!notation) return fill(message);
    const { ruling, refusal } = await send("preview", { move: { notation } });
    if (mine !== newest) return;
    if (refusal) return fill(message, remark(refusal.message, refusal.rule, "quiet"));
    const total =
      ruling.outcome === "withdrawn"
        ? html("p", {}, `${ruling.move} would lose the turn.`)
        : html("p", {}, `${ruling.move} would score `, html("b", {}, signed(ruling.points)));
    fill(message, total, ruling.note && remark(ruling.note, ruling.rule, "bad"), scoreLines(replay.match, ruling.lines, ruling.seat));
  }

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
  const { createSeat } = await loadScript(`${ruleset.game}_seat.js`);
  const say = (text) => fill(message, html("p", { class: "bad" }, text));
  const seat = createSeat({ board: replay.board, setup: setupOf(replay.match), draftKey: `draft ${id} ${replay.match.seat}`, play, preview, say });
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
