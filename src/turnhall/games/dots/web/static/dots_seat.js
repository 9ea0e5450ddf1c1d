// Plays Dots and Boxes: click a line, or walk to it with the arrow keys and press Enter.

import { ARROWS, html, range, svg } from "../dom.js";
import { _ } from "../language.js";
import { dotName, STEP } from "./dots.js";

export function createSeat({ board, setup, play, say }) {
  // Rows of lines across alternate with rows of lines down.
  const grid = range(2 * setup.rows - 1).map((band) =>
    range(setup.cols - 1 + (band % 2)).map((col) => target(band, col)),
  );
  let current = grid[0][0];
  current.setAttribute("tabindex", 0);
  board.overlay.append(...grid.flat());
  let mayMove;

  const draw = (name) => (mayMove ? play(name) : say(_("It is not your turn yet.")));

  function target(band, col) {
    const [row, down] = [Math.floor(band / 2), band % 2];
    const name = `${dotName(row, col)}-${dotName(row + down, col + 1 - down)}`;
    const onkeydown = (event) => {
      const [bands, cols] = ARROWS[event.key] ?? [];
      if (event.key === "Enter" || event.key === " ") {
        draw(name);
      } else if (bands !== undefined) {
        const next = grid[band + bands] ?? grid[band];
        next[Math.max(0, Math.min(col + cols, next.length - 1))].focus();
      } else {
        return;
      }
      event.preventDefault();
    };
    const element = svg(
      "g",
      {
        class: "target",
        role: "button",
        "aria-label": name,
        tabindex: -1,
        transform: `translate(${col * STEP} ${row * STEP}) rotate(${down * 90})`,
        onclick: () => draw(name),
        onkeydown,
        onfocus: () => {
          current.setAttribute("tabindex", -1);
          (current = element).setAttribute("tabindex", 0);
        },
      },
      // The diamonds tile the board, so a tap always takes the nearest line.
      svg("path", { d: "M0 0l50-50 50 50-50 50z" }),
      svg("line", { x2: STEP }),
    );
    return element;
  }

  function update({ match, view, isMyTurn, isLive }) {
    mayMove = isMyTurn;
    const free = new Set(view?.free);
    board.overlay.setAttribute("class", `targets seat-${match.seat} ${isMyTurn ? "active" : ""}`);
    board.overlay.setAttribute("display", isLive ? "inline" : "none");
    for (const line of board.overlay.children) line.classList.toggle("free", free.has(line.getAttribute("aria-label")));
  }

  const help = _("Click a line. On the board, the arrow keys choose one and Enter draws it.");
  return { element: html("p", { class: "quiet" }, help), update };
}
