// Sends and previews a seat's moves, and shows what the referee says of them.

import { fill, html, ruleLink, sentence, signed } from "./dom.js";
import { api } from "./hall.js";
import { scoreLines } from "./rulings.js";

export function createMover(replay, seatToken, catchUp) {
  const { id } = replay.match;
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

  const say = (text) => fill(message, html("p", { class: "bad" }, text));
  return { message, play, preview, say };
}
