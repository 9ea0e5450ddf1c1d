// Shows one live game after another, and no board while nothing is in play.

import { fill, html, part, pause } from "./dom.js";
import { drawPosition, isOver, loadGame, merged, scoresAt, setupOf } from "./game.js";
import { api, follow } from "./hall.js";
import { _, listed } from "./language.js";
import { describeOutcome } from "./rulings.js";

const LOOK_AGAIN_MS = 1000;
// Also bridges the gap between two games, so that the page doesn't jump.
const RESULT_MS = 4000;
// A person may think for days, so an idle game is replaced by one that has moved since.
const IDLE_MS = 10_000;
let current;

function draw({ board, match, scoreboard, verdict }) {
  drawPosition(board, match, match.move_count);
  const scores = scoresAt(match, match.move_count);
  const players = match.players.map((player, seat) =>
    html("li", { class: `seat-${seat}` }, html("span", { class: "name" }, player.name), html("b", {}, scores[seat])),
  );
  fill(scoreboard, players);
  fill(verdict, match.cancelled ? _("This game was cancelled.") : match.outcome && describeOutcome(match));
}

function clear() {
  if (!current) return;
  current.stop();
  current.panel.hidden = true;
  fill(current.panel);
  current = null;
}

async function feature(id, panel) {
  const { match } = await api(`/matches/${id}`);
  const board = (await loadGame(match.ruleset.game)).createBoard(setupOf(match));
  clear();
  const [scoreboard, verdict] = [html("ol", { class: "scoreboard" }), html("div", { class: "verdict" })];
  const shown = (current = { panel, board, match, scoreboard, verdict, moved: Date.now() });
  const label = _("Watch the game of {players}", { players: listed(match.players.map((player) => player.name)) });
  fill(panel, html("a", { href: `/matches/${id}`, "aria-label": label }, board.element), scoreboard, verdict);
  panel.hidden = false;
  shown.stop = follow(
    () => `/matches/${id}/events?after_move=${shown.match.move_count}`,
    (update) => {
      Object.assign(shown, { match: merged(shown.match, update), moved: Date.now() });
      draw(shown);
    },
  );
  draw(shown);
}

async function look() {
  // A paused tournament's page has no panel, and gets a new one when play goes on.
  if (!current?.panel.isConnected) clear();
  const panel = part("featured");
  const liveMatch = document.querySelector("[data-live-match]")?.dataset.liveMatch;
  const patience = current && liveMatch && !isOver(current.match) ? IDLE_MS : RESULT_MS;
  if (!panel || (current && Date.now() - current.moved < patience)) return;
  if (!liveMatch) clear();
  // The page's own list stays useful if this fails, and the next round tries again.
  else if (liveMatch !== current?.match.id) await feature(liveMatch, panel).catch(clear);
}

for (;;) {
  if (!document.hidden) await look();
  await pause(LOOK_AGAIN_MS);
}
