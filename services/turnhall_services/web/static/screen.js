// A tournament on a projector. The server picks each game and lays out the page; this draws the
// board, and says when it is done with a game.

import { fill, html, part, pause, signed } from "./dom.js";
import { drawPosition, isOver, loadGame, merged, scoresAt, setupOf } from "./game.js";
import { follow, reloadIfGone } from "./hall.js";
import { _ } from "./language.js";
import { describeOutcome, moveText } from "./rulings.js";

const REFRESH_MS = 1000;
const ANSWER_MS = 8000;
const STEP_MS = 150;
// Moves that came faster than anyone could watch are shown in about this many steps.
const CATCH_UP_STEPS = 40;
const RESULT_MS = 5000;
// Beyond the clock's own allowance. A game that is silent for so long gives way to another.
const IDLE_MS = 60_000;
const STALE_STREAM_MS = 3000;

const scripts = await loadGame(document.querySelector("main").dataset.game);

class ShownGame {
  match = null;
  #shown = 0;
  #stride = 1;
  #endedAt = null;
  #heardAt = Date.now();
  #stopStream;
  #timer = setInterval(() => this.#step(), STEP_MS);

  constructor({ id, query }) {
    Object.assign(this, { id, query });
    fill(part("live-board"));
    this.#listen();
  }

  get isDone() {
    if (this.#endedAt) return Date.now() - this.#endedAt > RESULT_MS;
    const { move_time_ms = 0, bank_ms = 0 } = this.match?.clock ?? {};
    return Date.now() - this.#heardAt > IDLE_MS + move_time_ms + bank_ms;
  }

  // Takes what the latest page says of this game. A stream can die with no error to tell of it.
  compare({ moves, over, paused }) {
    const isBehind = !this.match || Number(moves) > this.match.move_count || (over === "true" && !isOver(this.match));
    if (isBehind && Date.now() - this.#heardAt > STALE_STREAM_MS) this.#listen();
    if (paused === "true" && !isBehind) this.#heardAt = Date.now();
    this.#drawScores();
  }

  stop() {
    this.#stopStream();
    clearInterval(this.#timer);
    for (const id of ["live-board", "verdict", "last-move"]) fill(part(id));
  }

  #listen() {
    this.#stopStream?.();
    this.#heardAt = Date.now();
    const path = () => `/matches/${this.id}/events?after_move=${this.match?.move_count ?? 0}`;
    this.#stopStream = follow(path, (update) => this.#hear(update));
  }

  #hear(update) {
    this.#heardAt = Date.now();
    if (!this.match) {
      this.board = scripts.createBoard(setupOf(update));
      fill(part("live-board"), this.board.element);
    }
    this.match = merged(this.match ?? { rulings: [] }, update);
    this.#shown = Math.min(this.#shown, this.match.move_count);
    this.#stride = Math.ceil((this.match.move_count - this.#shown) / CATCH_UP_STEPS);
    this.#draw();
  }

  #step() {
    const { match } = this;
    if (!match || this.#endedAt) return;
    if (this.#shown < match.move_count) {
      this.#shown = Math.min(this.#shown + this.#stride, match.move_count);
      this.#draw();
    } else if (isOver(match)) {
      this.#endedAt = Date.now();
      const verdict = match.outcome ? describeOutcome(match) : html("p", {}, html("b", {}, _("This game was cancelled.")));
      verdict.classList.toggle("long", verdict.textContent.length > 55);
      fill(part("verdict"), verdict);
    }
  }

  #draw() {
    drawPosition(this.board, this.match, this.#shown);
    const ruling = this.match.rulings[this.#shown - 1];
    const points = Boolean(ruling?.points) && html("b", {}, signed(ruling.points));
    fill(part("last-move"), ruling && [`${ruling.number}. ${moveText(ruling)} `, points]);
    this.#drawScores();
  }

  #drawScores() {
    const { match } = this;
    if (!match) return;
    const scores = scoresAt(match, this.#shown);
    const toMove = match.rulings[this.#shown]?.seat ?? match.to_move;
    part("seats").querySelectorAll("li").forEach((row, seat) => {
      row.classList.toggle("to-move", seat === toMove);
      row.querySelector(".score").textContent = scores[seat];
    });
  }
}

let game = null;
let lastId = "";
const rendered = new Map();

async function refresh() {
  if (game?.isDone) lastId = game.id;
  const isLeaving = !game || game.isDone;
  const query = isLeaving ? `?${new URLSearchParams({ after: lastId })}` : game.query;
  const options = { headers: { "X-Refresh": "1" }, signal: AbortSignal.timeout(ANSWER_MS) };
  const response = await fetch(location.pathname + query, options);
  reloadIfGone(response);
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // A proxy or a network's sign-in page may answer in the site's place.
  if (!page.querySelector("main.screen")) throw new Error("not this site's page");
  for (const fresh of page.querySelectorAll("[data-part]")) {
    if (rendered.get(fresh.id) === fresh.innerHTML) continue;
    rendered.set(fresh.id, fresh.innerHTML);
    part(fresh.id).replaceChildren(...fresh.childNodes);
  }
}

function showChosenGame() {
  const chosen = part("game")?.dataset;
  if (chosen?.id !== game?.id) {
    game?.stop();
    game = chosen ? new ShownGame(chosen) : null;
  }
  game?.compare(chosen);
}

// A projector's computer would otherwise fall asleep. Browsers offer this only over HTTPS.
const stayAwake = () => document.hidden || navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", stayAwake);
stayAwake();

showChosenGame();
for (;;) {
  await pause(REFRESH_MS);
  if (document.hidden) continue;
  const isAnswered = await refresh().then(() => true, () => false);
  document.body.classList.toggle("unanswered", !isAnswered);
  if (isAnswered) showChosenGame();
}
