// Draws a match at any move, and lets a person step through it.

import { drawChart } from "./chart.js";
import { button, fill, html, part, signed } from "./dom.js";
import { drawPosition, hasLeft, isOver, scoresAt, setupOf, viewOf } from "./game.js";
import { _ } from "./language.js";
import { Playback } from "./playback.js";
import { describeAnalysis, describeEnding, describeOutcome, describeRuling, isCancelling, lossMark, moveText } from "./rulings.js";

const ADDRESS_DELAY_MS = 350;

export class Replay {
  #listed = [];
  #addressTimer;
  #playback;
  analysis = null;
  onShow = () => {};

  constructor(game, match, firstShown) {
    this.game = game;
    this.match = match;
    this.shown = Math.min(firstShown ?? match.move_count, match.move_count);
    this.board = game.createBoard(setupOf(match));
    fill(part("board"), this.board.element);
    this.#playback = new Playback(this);
    const targets = {
      Home: () => 0,
      ArrowLeft: () => this.shown - 1,
      ArrowRight: () => this.shown + 1,
      End: () => this.match.move_count,
    };
    for (const step of document.querySelectorAll("[data-step]")) {
      step.onclick = () => this.show(targets[step.dataset.step]());
    }
    part("slider").oninput = (event) => this.show(Number(event.target.value));
    document.addEventListener("keydown", (event) => {
      const isTaken = event.defaultPrevented || event.target.closest("input, select, dialog");
      if (isTaken || event.altKey || event.ctrlKey || event.metaKey || !targets[event.key]) return;
      event.preventDefault();
      this.show(targets[event.key]());
    });
  }

  get isAtLatest() {
    return this.shown === this.match.move_count;
  }

  update(match) {
    this.shown = this.isAtLatest ? match.move_count : Math.min(this.shown, match.move_count);
    this.match = match;
    this.draw();
  }

  show(move) {
    this.#playback.pause();
    this.shown = Math.max(0, Math.min(move, this.match.move_count));
    this.draw();
    // Browsers refuse to change the address as fast as a held key repeats.
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => {
      const query = this.isAtLatest ? "" : `?move=${this.shown}`;
      history.replaceState(history.state, "", location.pathname + query + location.hash);
    }, ADDRESS_DELAY_MS);
  }

  showAnalysis(analysis) {
    this.analysis = analysis;
    this.#listed = [];
    const decisive = analysis.findLastIndex((judged) => judged.decisive);
    this.show(decisive < 0 ? this.shown : decisive + 1);
  }

  draw() {
    const { match, shown } = this;
    drawPosition(this.board, match, shown);
    drawChart(part("chart"), match, shown, (move) => this.show(move));
    Object.assign(part("slider"), { max: match.move_count, value: shown });
    part("position").textContent = `${shown} / ${match.move_count}`;
    part("move-link").href = `${location.pathname}?move=${shown}`;
    const ruling = match.rulings[shown - 1];
    const judged = this.analysis?.[shown - 1];
    const start = html("p", { class: "quiet" }, "The start of the game.");
    const ending = this.isAtLatest && match.outcome && describeEnding(match);
    fill(part("ruling"), ruling ? describeRuling(match, ruling) : start, ending, judged && describeAnalysis(judged));
    this.#drawPlayers();
    this.#drawStatus();
    this.#drawMoves();
    this.#drawOrganizing();
    this.#playback.draw();
    this.onShow();
  }

  #drawPlayers() {
    const { match, shown } = this;
    const scores = scoresAt(match, shown);
    const holdings = shown ? match.rulings[shown - 1].holdings : match.first_holdings;
    const toMove = match.rulings[shown]?.seat ?? match.to_move;
    [...part("players").children].forEach((row, seat) => {
      row.classList.toggle("to-move", seat === toMove);
      row.querySelector(".score").textContent = scores[seat];
      row.querySelector(".you").hidden = seat !== match.seat;
      row.querySelector(".out").hidden = !hasLeft(match, seat, shown) || (match.players.length === 2 && isOver(match));
      fill(row.querySelector(".holding"), holdings[seat] && this.game.drawHolding(holdings[seat], setupOf(match)));
    });
  }

  #drawStatus() {
    const { match } = this;
    const say = (text, kind) => html("p", { class: kind }, text);
    if (isOver(match)) {
      const isWithheld = !match.deal_over && match.outcome;
      return fill(
        part("status"),
        match.outcome ? describeOutcome(match) : say("This game was cancelled."),
        isWithheld && say(`${this.game.withheld} come once every game on this deal is over.`, "quiet"),
      );
    }
    if (match.paused && !match.error) return fill(part("status"), html("p", {}, html("b", {}, _("Paused")), " · ", _("The game goes on when its tournament is resumed.")));
    const turn = match.to_move === match.seat ? "Your turn" : `${match.players[match.to_move].name} to move`;
    const deadline = match.move_by && `, by ${new Date(match.move_by).toLocaleTimeString([], { timeZoneName: "short" })}`;
    const view = this.game.describeView(viewOf(match));
    fill(
      part("status"),
      html("p", {}, html("b", {}, turn), deadline, view && html("span", { class: "quiet" }, ` · ${view}`)),
      match.error && say(`Play has stopped: ${match.error}`, "bad"),
      match.lacking?.length > 0 &&
        say(`No worker can play this game. It waits for one that has: ${match.lacking.join(", ").replace("game:", "")}.`),
    );
  }

  #drawOrganizing() {
    const { workers } = this.match;
    // Public events name no workers, so the last list that was fetched stays.
    if (workers.length && part("workers")) fill(part("workers"), `Played on ${workers.join(", then ")}`);
    if (isOver(this.match)) document.querySelector(".cancel-match")?.remove();
  }

  #drawMoves() {
    const list = part("moves");
    const { rulings } = this.match;
    const changed = this.#listed.findIndex((ruling, index) => ruling !== rulings[index]);
    const kept = changed < 0 ? this.#listed.length : changed;
    [...list.children].slice(kept).forEach((row) => row.remove());
    list.append(...rulings.slice(kept).map((ruling) => this.#moveRow(ruling)));
    this.#listed = rulings;
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = list.children[this.shown - 1];
    row?.setAttribute("aria-current", "step");
    // scrollIntoView would move the whole page as well.
    list.scrollTop = row ? row.offsetTop - list.clientHeight / 2 : 0;
  }

  #moveRow(ruling) {
    const parts = [
      html("span", { class: "number" }, ruling.number),
      html("span", { class: isCancelling(ruling) ? "notation quiet" : `seat-${ruling.seat} notation ${ruling.outcome}` }, moveText(ruling)),
      html("span", { class: "bad" }, lossMark(this.analysis?.[ruling.number - 1])),
      html("b", {}, ruling.points !== 0 && signed(ruling.points)),
    ];
    // The arrow keys walk the list, so it need not cost a Tab for each move.
    return html("li", {}, button(parts, () => this.show(ruling.number), { tabindex: -1 }));
  }
}
