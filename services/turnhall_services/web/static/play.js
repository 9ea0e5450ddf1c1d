// Lists the unfinished games in which this browser holds a seat, as the hall has them now.

import { fill, html, part } from "./dom.js";
import { hasLeft, isOver } from "./game.js";
import { fetchLatest } from "./hall.js";
import { forgetSeat, heldSeats, keepSeat } from "./held_seats.js";
import { _, locale, whole } from "./language.js";

const titles = JSON.parse(part("unfinished").dataset.titles);
const dateFormat = new Intl.DateTimeFormat(locale, { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

async function lookUp(held) {
  try {
    const match = await fetchLatest(held.id, held.token);
    keepSeat(held, { seat: match.seat, ended: isOver(match) || hasLeft(match, match.seat) ? Date.now() : null });
    return held.ended ? [] : [{ held, match }];
  } catch ({ status }) {
    if (status === 403) forgetSeat(held);
    // It has expired, or another hall has this address for now. Opening the game lists it again.
    else if (status === 404) keepSeat(held, { ended: Date.now() });
    else return [{ held }];
    return [];
  }
}

const isMyTurn = ({ match }) => Boolean(match) && match.to_move === match.seat;

function describe(match) {
  const names = match.players.map(({ name }, seat) => (seat === match.seat ? _("You") : name));
  const turn = isMyTurn({ match }) ? _("Your turn") : _("{name} to move", { name: names[match.to_move] });
  return [
    html("b", { class: "name" }, names.join(" – ")),
    html("b", { class: "scores" }, match.scores.map(whole).join(" : ")),
    html("small", {}, titles[match.ruleset.name.split(" ")[0]] ?? match.ruleset.name, " · ", html("time", { datetime: match.turn_since }, dateFormat.format(new Date(match.turn_since)))),
    html("span", { class: isMyTurn({ match }) ? "tag you" : "tag name" }, match.paused ? _("Paused") : turn),
  ];
}

const games = (await Promise.all(heldSeats().filter((held) => !held.ended).map(lookUp))).flat();
const rows = games
  .sort((a, b) => isMyTurn(b) - isMyTurn(a))
  .map(({ held, match }) => {
    const isOneOfSeveral = games.some((other) => other.held !== held && other.held.id === held.id);
    const href = `/matches/${held.id}${isOneOfSeveral ? `#as=${held.seat}` : ""}`;
    return html("li", {}, html("a", { class: "event", href }, match ? describe(match) : _("A game that the hall can't show just now")));
  });
fill(part("unfinished").querySelector("ul"), rows);
part("unfinished").hidden = rows.length === 0;
// Going back to this page would show the list as it was before the last moves.
addEventListener("pageshow", (event) => event.persisted && location.reload());
