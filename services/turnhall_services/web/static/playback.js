// The play button of a replay, its key and its speed.

import { part } from "./dom.js";
import { isOver } from "./game.js";
import { load, save } from "./storage.js";

const MOVE_MS = 1000;
const SPEED_KEY = "turnhall-replay-speed";
// Space already presses these, or types in them.
const USES_SPACE = "button:not([tabindex='-1']), summary, select, textarea, input:not([type='range']), dialog";

export class Playback {
  #timer = null;

  constructor(replay) {
    this.replay = replay;
    const speed = part("speed");
    const saved = load(SPEED_KEY);
    if ([...speed.options].some((option) => option.value === saved)) speed.value = saved;
    speed.onchange = () => {
      save(SPEED_KEY, speed.value);
      if (this.#timer) this.#schedule();
    };
    part("play").onclick = () => this.#toggle();
    document.addEventListener("keydown", (event) => {
      const isTaken = event.defaultPrevented || event.target.closest(USES_SPACE) || part("playback").hidden;
      if (event.key !== " " || isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      if (!event.repeat) this.#toggle();
    });
  }

  // Someone who is playing the game has another use for Space, and for the word "Play".
  draw() {
    const { match } = this.replay;
    const button = part("play");
    part("playback").hidden = match.seat >= 0 && !isOver(match);
    button.disabled = !match.move_count;
    button.classList.toggle("playing", this.#timer !== null);
    button.ariaLabel = this.#timer ? button.dataset.pause : button.dataset.play;
  }

  pause() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.draw();
  }

  #toggle() {
    if (this.#timer) return this.pause();
    this.#advanceTo(this.replay.isAtLatest ? 0 : this.replay.shown + 1);
  }

  #advanceTo(move) {
    this.replay.show(move);
    if (!this.replay.isAtLatest) this.#schedule();
  }

  #schedule() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#advanceTo(this.replay.shown + 1), MOVE_MS / part("speed").value);
    this.draw();
  }
}
