// Draws a match at any move, and lets a person step through it.

import { describeAnalysis, drawValues, drawVerdict } from "./analysis.js";
import { drawChart } from "./chart.js";
import { button, fill, html, part, signed } from "./dom.js";
import { drawPosition, hasLeft, isOver, scoresAt, setupOf, viewOf } from "./game.js";
import { _, listed, locale, translated } from "./language.js";
import { MoveList } from "./move_list.js";
import { Playback } from "./playback.js";
import { describeEnding, describeOutcome, describeRuling, moveText, standingOf } from "./rulings.js";

const ADDRESS_DELAY_MS = 350;

// It sends the event "draw" each time, before `onShow` is called.
export class Replay extends EventTarget {
  #moves = new MoveList(part("moves"), (move) => this.show(move));
  #back = button(_("Back to the game"), () => this.showLatest(), { id: "back-to-game", class: "primary small", hidden: true });
  #hasStepped = true;
  #addressTimer;
  #playback;
  #tried = null;
  analysis = null;
  onShow = () => {};

  constructor(game, match, firstShown) {
    super();
    this.game = game;
    this.match = match;
    this.shown = Math.min(firstShown ?? match.move_count, match.move_count);
    this.board = game.createBoard(setupOf(match));
    fill(part("board"), this.board.element, this.#back);
    // A player who reaches for the board or their controls means the present position.
    for (const id of ["board", "seat"]) part(id).addEventListener("click", (event) => this.#resumePlay(event), true);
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
    this.#hasStepped = true;
    this.#tried = null;
    this.draw();
    // Browsers refuse to change the address as fast as a held key repeats.
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => {
      const query = this.isAtLatest ? "" : `?move=${this.shown}`;
      history.replaceState(history.state, "", location.pathname + query + location.hash);
    }, ADDRESS_DELAY_MS);
  }

  showLatest() {
    if (!this.isAtLatest) this.show(this.match.move_count);
  }

  #resumePlay(event) {
    if (part("seat").hidden || this.isAtLatest) return;
    // On the board, the click was aimed at a position that is no longer there.
    if (event.currentTarget === part("board")) event.stopPropagation();
    this.showLatest();
  }

  showAnalysis(analysis, move) {
    this.analysis = analysis;
    drawVerdict(part("verdict"), analysis, this.match, (blamed) => this.show(blamed));
    this.show(move ?? this.shown);
  }

  #tryMove(move) {
    const pressed = [...document.querySelectorAll(".better-move")].indexOf(document.activeElement);
    this.#tried = move;
    this.draw();
    document.querySelectorAll(".better-move")[pressed]?.focus({ preventScroll: true });
    // On a phone the board is a screen away.
    part("board").scrollIntoView({ block: "nearest" });
  }

  draw() {
    const { match, shown } = this;
    const standing = standingOf(this.game, match);
    const ruling = match.rulings[shown - 1];
    const judged = !ruling?.forfeit && this.analysis?.moves[shown - 1];
    drawPosition(this.board, match, shown, this.#tried);
    this.board.suggest?.(this.#tried ? [] : (judged?.better?.[0]?.marks ?? []));
    if (this.analysis) drawValues(part("values"), this.analysis, match, shown, (move) => this.show(move));
    drawChart(part("chart"), match, shown, (move) => this.show(move), standing.top);
    this.#back.hidden = this.isAtLatest || isOver(match);
    Object.assign(part("slider"), { max: match.move_count, value: shown });
    part("position").textContent = `${shown} / ${match.move_count}`;
    part("move-link").style.minWidth = `${2 * String(match.move_count).length + 2}ch`;
    part("move-link").href = `${location.pathname}?move=${shown}`;
    const start = html("p", { class: "quiet" }, _("The start of the game."));
    const ending = this.isAtLatest && match.outcome && describeEnding(match);
    const judgement = judged && describeAnalysis(judged, this.analysis.verdict, this.#tried, (move) => this.#tryMove(move));
    fill(part("ruling"), ruling ? describeRuling(match, ruling, standing) : start, ending, judgement);
    // If the page got shorter, it would scroll, and the step buttons would move under the finger.
    part("ruling").style.minHeight = `${part("ruling").getBoundingClientRect().height}px`;
    this.#drawPlayers();
    this.#drawStatus(standing);
    this.#moves.draw(this, standing, this.#hasStepped);
    this.#hasStepped = false;
    this.#drawOrganizing();
    this.#playback.draw();
    this.dispatchEvent(new Event("draw"));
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
      row.classList.toggle("holds", Boolean(match.first_holdings[seat]));
      row.querySelector(".out").hidden = !hasLeft(match, seat, shown) || (match.players.length === 2 && isOver(match));
      fill(row.querySelector(".holding"), holdings[seat] && this.game.drawHolding(holdings[seat], setupOf(match)));
    });
  }

  // One line at every move, so that nothing below it shifts.
  #withPosition(...headline) {
    const { game, match, shown } = this;
    const view = this.isAtLatest ? game.describeView(viewOf(match)) : game.describeEarlier?.(match, shown);
    return html("p", { class: "headline" }, html("span", { class: "name" }, headline), view && html("span", { class: "quiet" }, view));
  }

  #drawStatus({ top: [top] }) {
    const { match } = this;
    const say = (text, kind) => html("p", { class: kind }, text);
    if (isOver(match)) {
      const isWithheld = !match.deal_over && match.outcome;
      return fill(
        part("status"),
        match.outcome ? describeOutcome(match) : say(_("This game was cancelled.")),
        top && this.#withPosition(button(["★ ", moveText(top), " ", signed(top.points)], () => this.show(top.number), { class: "top-move", title: _("Top move") })),
        isWithheld && say(_("{things} come once every game on this deal is over.", { things: this.game.withheld }), "quiet"),
      );
    }
    if (match.paused && !match.error) return fill(part("status"), html("p", {}, html("b", {}, _("Paused")), " · ", _("The game goes on when its tournament is resumed.")));
    const turn = match.to_move === match.seat ? _("Your turn") : _("{name} to move", { name: match.players[match.to_move].name });
    const earlier = _("Looking back at move {number}", { number: this.shown });
    const time = match.move_by && new Date(match.move_by).toLocaleTimeString(locale, { timeZoneName: "short" });
    const needs = listed(match.lacking?.map((need) => need.replace("game:", "")) ?? []);
    fill(
      part("status"),
      this.#withPosition(html("b", {}, this.isAtLatest ? turn : earlier)),
      time && say(_("The move is due by {time}.", { time }), "quiet"),
      match.error && say(_("Play has stopped: {error}", { error: translated(match.error) }), "bad"),
      needs && say(_("No worker can play this game. It waits for one that has: {needs}.", { needs })),
    );
  }

  #drawOrganizing() {
    const { workers } = this.match;
    // Public events name no workers, so the last list that was fetched stays.
    if (workers.length && part("workers")) fill(part("workers"), _("Played on {workers}", { workers: workers.join(" → ") }));
    if (isOver(this.match)) document.querySelector(".cancel-match")?.remove();
  }
}
