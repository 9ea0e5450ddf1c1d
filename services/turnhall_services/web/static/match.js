// The match page. A seat's token stays in the address's fragment, which no server or referrer sees.

import { button, fill, html, part, pause, sentence } from "./dom.js";
import { isOver, loadGame, merged } from "./game.js";
import { api, follow } from "./hall.js";
import { Replay } from "./replay.js";
import { isCancelling } from "./rulings.js";
import { takeSeat } from "./seat.js";

const RETRY_MS = 1000;
const DEAL_POLL_MS = 3000;
const { id, move } = part("match").dataset;
const fragment = new URLSearchParams(location.hash.slice(1));
let seatToken = fragment.get("seat");

async function fetchMatch(afterMove) {
  for (;;) {
    try {
      return (await api(`/matches/${id}?after_move=${afterMove}`, { seatToken })).match;
    } catch (error) {
      if (error.status >= 500) {
        await pause(RETRY_MS);
      } else if (seatToken) {
        seatToken = null;
        notify("This link holds no seat in this game, so you are only watching. Was it copied whole?");
      } else {
        notify(sentence(error.message));
        throw error;
      }
    }
  }
}

function notify(text) {
  fill(part("notices"), html("p", { class: "notice bad", role: "alert" }, text));
}

function showInvitations() {
  const names = fragment.getAll("for");
  const rows = fragment.getAll("invite").map((token, index) => {
    const value = `${location.origin}${location.pathname}#${new URLSearchParams({ seat: token })}`;
    const field = html("input", { readonly: true, value, onfocus: () => field.select() });
    const copy = async (event) => {
      field.select();
      // Browsers offer the clipboard only over HTTPS; elsewhere the link is left selected.
      if (!navigator.clipboard) return;
      await navigator.clipboard.writeText(value);
      event.target.textContent = "Copied";
    };
    return html("div", { class: "row" }, html("label", {}, `Send to ${names[index] ?? "a friend"}`, field), button("Copy", copy));
  });
  if (rows.length) fill(part("notices"), html("div", { id: "invitations", class: "notice" }, rows));
}

showInvitations();
const first = await fetchMatch(0);
const replay = new Replay(await loadGame(first.ruleset.game), first, move ? Number(move) : null);

// Events are public and hold no secrets, so a seat asks for its own view after each one.
let caughtUp = Promise.resolve();
function catchUp(update) {
  caughtUp = caughtUp.then(async () => {
    if (isOver(replay.match)) return;
    replay.update(merged(replay.match, update ?? (await fetchMatch(replay.match.move_count))));
    if (isOver(replay.match)) awaitDealOver();
  });
  return caughtUp;
}

// The end of the deal reveals the secrets and remarks in all the earlier rulings.
async function awaitDealOver() {
  // A cancelled tournament's unfinished games leave no record.
  if (replay.match.cancelled && !isCancelling(replay.match.rulings.at(-1))) return;
  while (!(await fetchMatch(replay.match.move_count)).deal_over) await pause(DEAL_POLL_MS);
  replay.update(await fetchMatch(0));
  part("afterwards").hidden = false;
}

part("analyse").onclick = async ({ target }) => {
  Object.assign(target, { disabled: true, textContent: "Analysing…" });
  try {
    replay.showAnalysis((await api(`/matches/${id}/analysis`)).moves);
    target.textContent = "Analysed";
  } catch (error) {
    notify(sentence(error.message));
    Object.assign(target, { disabled: false, textContent: "Analyse" });
  }
};

// Another seat's link differs only in its fragment, which loads no new page.
addEventListener("hashchange", () => {
  const wanted = new URLSearchParams(location.hash.slice(1)).get("seat");
  if (wanted && wanted !== seatToken) location.reload();
});

if (seatToken) await takeSeat(replay, seatToken, () => catchUp());
replay.draw();
if (!isOver(first)) {
  const path = () => `/matches/${id}/events?after_move=${replay.match.move_count}`;
  follow(path, (update) => catchUp(seatToken ? undefined : update));
} else if (first.deal_over) {
  part("afterwards").hidden = false;
} else {
  awaitDealOver();
}
