// Remembers the seats that this browser holds, so that closing a tab doesn't lose a game.

const KEY = "unfinished games";
const MOST = 10;

export function unfinishedGames() {
  try {
    return JSON.parse(localStorage.getItem(KEY)) ?? [];
  } catch {
    return [];
  }
}

export function noteSeat(match, isOver) {
  const key = `${match.id} ${match.seat}`;
  const others = unfinishedGames().filter((game) => game.key !== key);
  const players = match.players.map((player, seat) => (seat === match.seat ? "You" : player.name));
  const game = { key, href: location.pathname + location.hash, players, ruleset: match.ruleset.name, moves: match.move_count };
  try {
    localStorage.setItem(KEY, JSON.stringify(isOver ? others : [game, ...others].slice(0, MOST)));
  } catch {
    // The address still holds the seat.
  }
}
