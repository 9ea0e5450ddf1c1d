// What a seat's holder does besides moving: inviting friends, giving a name, and asking for a rematch.

import { confirmOn, copy } from "./copy.js";
import { button, fill, html, part, sentence } from "./dom.js";
import { hasLeft, isOver } from "./game.js";
import { api, fetchLatest } from "./hall.js";
import { keepSeat, seatLink } from "./held_seats.js";
import { _, listed, pgettext, translated } from "./language.js";
import { load, save } from "./storage.js";

const NAME_KEY = "player's name";

function linkRow(label, value) {
  const field = html("input", { readonly: true, value, onfocus: () => field.select() });
  const onclick = async ({ target }) => {
    await copy(value);
    confirmOn(target, _("Copied"));
  };
  return html("div", { class: "row" }, html("label", {}, label, field), button(_("Copy"), onclick));
}

function nameForm(value, send, ...buttons) {
  const field = html("input", { value, required: true, autocomplete: "nickname" });
  const refusal = html("p", { class: "bad", role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    fill(refusal, await send(field.value).then(() => "", (error) => sentence(translated(error.message))));
  };
  return html("form", { class: "row name-form", onsubmit }, html("label", {}, _("Your name"), field), html("button", {}, _("Save")), buttons, refusal);
}

// An invitation is only a token, and the referee says whose seat it is.
async function invitedSeats({ id, invites }) {
  const seats = await Promise.all(invites.map((token) => fetchLatest(id, token).then(({ seat }) => seat, () => -1)));
  return new Map(seats.map((seat, index) => [seat, invites[index]]));
}

// Returns what to call whenever the match has changed.
export async function joinCompany(first, { held, isInvited, isOwnGuest }, catchUp) {
  const takeSeat = (name) => api(`/matches/${held.id}/seat`, { seatToken: held.token, body: { name } });
  const invites = first.open_seats.length > 0 ? await invitedSeats(held) : new Map();
  // A host who tries a friend's link has still to send it.
  const isArriving = first.open_seats.includes(first.seat) && !isOver(first) && !isOwnGuest;
  if (isArriving) takeSeat("").catch(() => {});

  async function giveName(name) {
    await takeSeat(name);
    save(NAME_KEY, name);
    part("welcome").hidden = true;
    part("own-seat").querySelector("input").value = name;
    await catchUp();
  }

  if (isArriving && isInvited) {
    const skip = button(pgettext("button", "Not now"), () => (part("welcome").hidden = true));
    fill(part("welcome"), nameForm(load(NAME_KEY) ?? part("welcome").dataset.user, giveName, skip));
    part("welcome").hidden = false;
  }
  part("own-seat").lastElementChild.append(
    nameForm(first.players[first.seat].name, giveName),
    linkRow(_("Your link, for another device. Whoever has it plays for you."), seatLink(held.id, { seat: held.token })),
  );

  function invitation(match, seat) {
    const { name } = match.players[seat];
    if (invites.has(seat)) return linkRow(_("Send to {name}", { name }), seatLink(held.id, { seat: invites.get(seat), invited: 1 }));
    const lastGame = held.lastGame && `${location.origin}/matches/${encodeURIComponent(held.lastGame)}`;
    return lastGame && linkRow(_("{name} can join from the last game's page", { name }), lastGame);
  }

  let awaited;
  function drawInvitations(match) {
    const seats = isOver(match) ? [] : match.open_seats.filter((seat) => seat !== match.seat);
    // Drawing them again would take a half-made selection away.
    if (String(seats) === awaited) return;
    awaited = String(seats);
    fill(part("invitations"), seats.map((seat) => invitation(match, seat)));
    // A friend's token shows their rack, so it is not kept once they have it.
    if (seats.length === 0) keepSeat(held, { invites: [] });
  }

  function drawRematch(match) {
    const form = part("rematch");
    const isOffered = Boolean(match.next_seat_token);
    form.hidden = !isOver(match) || (Boolean(match.next_match_id) && !isOffered);
    form.elements.seat_token.value = held.token;
    if (!isOffered) return;
    fill(form.querySelector("button"), _("Join the rematch"));
    fill(form.querySelector("[role=status]"), _("A rematch has been started."));
    // Joining starts nothing, so it needs no account even where starting a game does.
    form.onsubmit = (event) => {
      event.preventDefault();
      location.assign(seatLink(match.next_match_id, { seat: match.next_seat_token, after: held.id }));
    };
  }

  return (match) => {
    const isDone = isOver(match) || hasLeft(match, match.seat);
    keepSeat(held, { seat: match.seat, ended: isDone ? (held.ended ?? Date.now()) : null });
    part("own-seat").hidden = isDone;
    part("welcome").hidden ||= isDone;
    drawInvitations(match);
    drawRematch(match);
  };
}

// What anyone should be told of resignations that the moves don't show.
export function describeResignations(match) {
  const winners = match.resigned_seats.filter((seat) => match.outcome?.winners.includes(seat));
  if (winners.length > 0) {
    const name = listed(winners.map((seat) => match.players[seat].name));
    return _("{name} resigned with no turn left, so the score has decided the game.", { name });
  }
  return !isOver(match) && hasLeft(match, match.seat) && _("You are out of this game, which goes on without you.");
}
