// The seats that this browser holds. A seat's token arrives in a link's fragment, which no server sees,
// and is taken out of the address at once, so that the address is safe to send to anyone.

import { keys, load, save } from "./storage.js";

const RELEASE_1_KEY = "unfinished games";
// As long as a hall keeps a finished game, unless its operator says otherwise.
const KEEP_ENDED_MS = 90 * 24 * 3600 * 1000;

// A key for each seat, so that two tabs never overwrite each other's.
const keyOf = ({ id, token }) => `seat ${id} ${token}`;

export const seatLink = (id, fields) => `${location.origin}/matches/${id}#${new URLSearchParams(fields)}`;

export const keepSeat = (held, changes) => save(keyOf(held), Object.assign(held, changes));

export const forgetSeat = (held) => save(keyOf(held), null);

function fromLink(id, fragment) {
  const held = { id, token: fragment.get("seat"), invites: [] };
  Object.assign(held, load(keyOf(held)));
  held.invites = [...new Set([...held.invites, ...fragment.getAll("invite")])];
  held.lastGame ??= fragment.get("after");
  return held;
}

// The last opened comes first.
export function heldSeats() {
  for (const { href } of load(RELEASE_1_KEY) ?? []) {
    const { pathname, hash } = new URL(href, location.origin);
    keepSeat(fromLink(pathname.split("/").at(-1), new URLSearchParams(hash.slice(1))));
  }
  save(RELEASE_1_KEY, null);
  const all = keys().filter((key) => key.startsWith("seat ")).map(load).filter(Boolean);
  const isExpired = (held) => held.ended && Date.now() - held.ended > KEEP_ENDED_MS;
  all.filter(isExpired).forEach(forgetSeat);
  return all.filter((held) => !isExpired(held)).sort((a, b) => (b.opened ?? 0) - (a.opened ?? 0));
}

// This tab's seat: the link's, the one that it had before a reload, or one that the browser holds.
export function claimSeat(id) {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const seats = heldSeats().filter((held) => held.id === id);
  const isOwnGuest = (held) => seats.some((host) => host.invites.includes(held.token));
  const ofTab = history.state?.held;
  const held = fragment.get("seat")
    ? fromLink(id, fragment)
    : (seats.find(({ seat }) => String(seat) === fragment.get("as")) ??
      seats.find(({ token }) => token === ofTab?.token) ??
      ofTab ??
      seats.find((each) => !isOwnGuest(each)));
  if (!held) return {};
  keepSeat(held, { opened: Date.now() });
  // The tab's history keeps the seat even where storage is forbidden.
  history.replaceState({ held }, "", location.pathname + location.search);
  return { held, isInvited: fragment.has("invited"), isOwnGuest: isOwnGuest(held) };
}

export function releaseSeat(held) {
  forgetSeat(held);
  history.replaceState(null, "");
}
