// Draws blank boards. The imports are static, so the boards are there before a browser prints.

import * as dots from "./games/dots.js";
import * as words from "./games/words.js";

for (const place of document.querySelectorAll("[data-game]")) {
  const game = { dots, words }[place.dataset.game];
  place.append(game.createBoard(JSON.parse(place.dataset.setup)).element);
}
document.getElementById("print").onclick = () => print();
