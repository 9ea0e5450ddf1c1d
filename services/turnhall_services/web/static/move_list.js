// The list of a match's moves.

import { lossMark } from "./analysis.js";
import { button, html, signed } from "./dom.js";
import { _ } from "./language.js";
import { isCancelling, moveText } from "./rulings.js";

const AT_END_PX = 4;

export class MoveList {
  #listed = [];
  #analysis = null;

  constructor(element, show) {
    this.element = element;
    this.show = show;
  }

  // It scrolls to the move shown if `reveal` is set, or to keep up with play for a reader at its end.
  draw({ match, shown, analysis, isAtLatest }, { takenBack, top }, reveal) {
    const list = this.element;
    const { scrollTop } = list;
    const isFollowing = isAtLatest && list.scrollHeight - list.clientHeight - scrollTop < AT_END_PX;
    this.#update(match.rulings, analysis);
    this.#mark("taken-back", takenBack.keys());
    this.#mark("top-move", top);
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = list.children[shown - 1];
    row?.setAttribute("aria-current", "step");
    let wanted = scrollTop;
    // scrollIntoView would move the whole page as well.
    if (reveal || isFollowing) {
      const [above, height] = row ? [row.offsetTop, row.offsetHeight] : [0, 0];
      wanted = Math.min(above - height, Math.max(scrollTop, above + 2 * height - list.clientHeight));
    }
    // Setting it, even to the same, would stop a swipe.
    if (list.scrollTop !== wanted) list.scrollTop = wanted;
  }

  #update(rulings, analysis) {
    if (analysis !== this.#analysis) this.#listed = [];
    this.#analysis = analysis;
    const changed = this.#listed.findIndex((ruling, index) => ruling !== rulings[index]);
    const kept = changed < 0 ? this.#listed.length : changed;
    [...this.element.children].slice(kept).forEach((row) => row.remove());
    this.element.append(...rulings.slice(kept).map((ruling) => this.#row(ruling)));
    this.#listed = rulings;
  }

  // A later move can change what an earlier one is.
  #mark(name, rulings) {
    for (const row of this.element.querySelectorAll(`.${name}`)) row.classList.remove(name);
    for (const { number } of rulings) this.element.children[number - 1].classList.add(name);
  }

  #row(ruling) {
    const parts = [
      html("span", { class: "number" }, ruling.number),
      html("span", { class: isCancelling(ruling) ? "notation quiet" : `seat-${ruling.seat} notation ${ruling.outcome}` }, moveText(ruling)),
      html("span", { class: "bad" }, lossMark(this.#analysis?.moves[ruling.number - 1])),
      ruling.points > 0 && html("span", { class: "star", role: "img", "aria-label": _("Top move"), title: _("Top move") }, "★"),
      html("b", {}, ruling.points !== 0 && signed(ruling.points)),
    ];
    // The arrow keys walk the list, so it need not cost a Tab for each move.
    return html("li", {}, button(parts, () => this.show(ruling.number), { tabindex: -1 }));
  }
}
