// Offers the games that this browser has left unfinished.

import { fill, html } from "./dom.js";
import { unfinishedGames } from "./unfinished.js";

const rows = unfinishedGames().map(({ href, players, ruleset, moves }) => {
  const title = html("b", { class: "name" }, players.join(" – "));
  return html("li", {}, html("a", { class: "event", href }, title, html("small", {}, `${ruleset} · move ${moves + 1}`)));
});
fill(document.querySelector("#unfinished ul"), rows);
document.getElementById("unfinished").hidden = rows.length === 0;
