// Shows one live game after another.

import { fill, html, pause } from "./dom.js";
import { drawPosition, isOver, loadGame, merged, scoresAt, setupOf } from "./game.js";
import { api, follow } from "./hall.js";

const LOOK_AGAIN_MS = 2000;
// A person may think for days, so an idle game is replaced by one that has moved since.
const IDLE_MS = 10_000;
let current;

function draw({ board, match, scoreboard }) {
  drawPosition(board, match, match.move_count);
  const scores = scoresAt(match, match.move_count);
  const players = match.players.map((player, seat) =>
    html("li", { class: `seat-${seat}` }, html("span", { class: "name" }, player.name), html("b", {}, scores[seat])),
  );
  fill(scoreboard, players);
}

async function feature(id) {
  const { match } = await api(`/matches/${id}`);
  const board = (await loadGame(match.ruleset.game)).createBoard(setupOf(match));
  current?.stop();
  const shown = (current = { board, match, scoreboard: html("ol", { class: "scoreboard" }), moved: Date.now() });
  const label = `Watch ${match.players.map((player) => player.name).join(" against ")}`;
  const link = html("a", { href: `/matches/${id}`, "aria-label": label }, board.element);
  const panel = document.getElementById("featured");
  fill(panel, link, shown.scoreboard);
  panel.hidden = false;
  draw(shown);
  shown.stop = follow(
    () => `/matches/${id}/events?after_move=${shown.match.move_count}`,
    (update) => {
      Object.assign(shown, { match: merged(shown.match, update), moved: Date.now() });
      draw(shown);
    },
  );
}

for (;;) {
  const isStale = !current || isOver(current.match) || Date.now() - current.moved > IDLE_MS;
  const liveMatch = document.querySelector("[data-live-match]")?.dataset.liveMatch;
  if (isStale && !document.hidden && document.getElementById("featured") && liveMatch) {
    // The page's own list stays useful if this fails, and the next round tries again.
    if (liveMatch !== current?.match.id) await feature(liveMatch).catch(() => {});
  }
  await pause(LOOK_AGAIN_MS);
}
