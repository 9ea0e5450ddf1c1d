// Remembers the seats that this browser holds, so that closing a tab doesn't lose a game.

import { load, save } from "./storage.js";

const KEY = "unfinished games";
const MAX_GAMES = 10;

export const unfinishedGames = () => load(KEY) ?? [];

export function noteSeat(match, isOver) {
  const key = `${match.id} ${match.seat}`;
  const others = unfinishedGames().filter((game) => game.key !== key);
  const players = match.players.map((player, seat) => (seat === match.seat ? "You" : player.name));
  const game = { key, href: location.pathname + location.hash, players, ruleset: match.ruleset.name, moves: match.move_count };
  save(KEY, isOver ? others : [game, ...others].slice(0, MAX_GAMES));
}
