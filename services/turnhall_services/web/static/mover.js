// Sends and previews a seat's moves, and shows what the referee says of them.

import { ask, fill, html, ruleLink, sentence, signed } from "./dom.js";
import { api } from "./hall.js";
import { _, translated } from "./language.js";
import { describeNews, scoreLines } from "./rulings.js";

const remark = (text, rule, kind) => html("p", { class: kind }, sentence(translated(text)), " ", ruleLink(rule));

// `warningBefore` is the game's own, and optional.
export function createMover(replay, seatToken, catchUp, { warningBefore }) {
  const { id } = replay.match;
  const message = html("div", { id: "seat-message", role: "status" });
  const send = (step, body) =>
    api(`/matches/${id}/${step}`, { seatToken, body }).catch((error) => ({ refusal: error }));
  let newest = 0;
  let moveCount;
  let sendingAfter;

  // Each message outdates the previews that are still on their way.
  function show(...content) {
    newest += 1;
    fill(message, content);
  }

  const showNews = () => show(describeNews(replay.game, replay.match));

  // A message is about one position, and goes with it.
  replay.addEventListener("draw", () => {
    if (moveCount !== replay.match.move_count) showNews();
    moveCount = replay.match.move_count;
  });

  async function isConfirmed(notation) {
    if (!warningBefore) return true;
    const previewed = await send("preview", { move: { notation } });
    const warning = previewed.ruling && warningBefore(previewed);
    if (!warning) return true;
    const yes = html("button", { value: "yes", class: "primary" }, warning.yes);
    return ask(warning.question, warning.reasons.map((reason) => html("p", {}, reason)), yes);
  }

  async function submit(notation) {
    // Taken first, so that a move confirmed for one position is never made in the next.
    const after_move = replay.match.move_count;
    if (!(await isConfirmed(notation))) return false;
    const { refusal } = await send("moves", { move: { notation }, after_move });
    if (refusal) show(remark(refusal.message, refusal.rule, "bad"));
    const caughtUp = catchUp();
    // Whoever reads a refusal may try again at once.
    if (!refusal) await caughtUp;
    return !refusal;
  }

  // One move at a time in a position. The next may be on the page before this one's answer is.
  async function play(notation) {
    const { move_count } = replay.match;
    if (sendingAfter === move_count) return false;
    sendingAfter = move_count;
    return submit(notation).finally(() => sendingAfter === move_count && (sendingAfter = null));
  }

  async function preview(notation) {
    if (!notation) return showNews();
    const mine = (newest += 1);
    const { ruling, refusal } = await send("preview", { move: { notation } });
    if (mine !== newest) return;
    if (refusal) return show(remark(refusal.message, refusal.rule, "quiet"));
    const { move, points } = ruling;
    const total =
      ruling.outcome === "withdrawn"
        ? _("{move} would lose the turn.", { move })
        : _("{move} would score {points}", { move, points: html("b", {}, signed(points)) });
    show(html("p", {}, total), ruling.note && remark(ruling.note, ruling.rule, "bad"), scoreLines(replay.match, ruling));
  }

  const say = (text) => show(html("p", { class: "bad" }, text));
  return { message, play, preview, say };
}
