// The match page, for a viewer or for the holder of a seat.

import { describeResignations, joinCompany } from "./company.js";
import { fill, html, part, pause, sentence } from "./dom.js";
import { isOver, loadGame, merged } from "./game.js";
import { api, follow } from "./hall.js";
import { claimSeat, releaseSeat } from "./held_seats.js";
import { _, translated } from "./language.js";
import { Replay } from "./replay.js";
import { isCancelling } from "./rulings.js";
import { takeSeat } from "./seat.js";
import { offerSharing } from "./share.js";
import { load, save } from "./storage.js";

const RETRY_MS = 1000;
const POLL_MS = 3000;
// Someone who comes back to a match that they have analysed gets the analysis again.
const [ANALYSED_KEY, MAX_ANALYSED] = ["analysed", 20];
const analysedMatches = () => load(ANALYSED_KEY) ?? [];
const { id, move } = part("match").dataset;
const claim = claimSeat(id);
let seatToken = claim.held?.token;

// A seat's link differs from this page's address only in its fragment, which loads no new page.
addEventListener("hashchange", () => {
  if (new URLSearchParams(location.hash.slice(1)).get("seat")) location.reload();
});

async function fetchMatch(afterMove) {
  for (;;) {
    try {
      return (await api(`/matches/${id}?after_move=${afterMove}`, { seatToken })).match;
    } catch (error) {
      if (error.status >= 500) {
        await pause(RETRY_MS);
      } else if (seatToken && error.status === 403) {
        seatToken = null;
        releaseSeat(claim.held);
        notify(_("This link holds no seat in this game, so you are only watching. Was it copied whole?"));
      } else {
        notify(sentence(translated(error.message)));
        throw error;
      }
    }
  }
}

function notify(text) {
  fill(part("notices"), html("p", { class: "notice bad", role: "alert" }, text));
}

const first = await fetchMatch(0);
const replay = new Replay(await loadGame(first.ruleset.game), first, move ? Number(move) : null);
const drawCompany = seatToken ? await joinCompany(first, claim, () => catchUp()) : () => {};

function drawPeople(match) {
  const names = match.players.map((player) => player.name);
  part("players").querySelectorAll(".name").forEach((name, seat) => (name.textContent = names[seat]));
  document.title = [names.join(" – "), document.querySelector(".brand").textContent.trim()].join(" · ");
  fill(part("resignations"), describeResignations(match));
  drawCompany(match);
}

// Events are public and hold no secrets, so a seat asks for its own view after each one.
let caughtUp = Promise.resolve();
function catchUp(update) {
  caughtUp = caughtUp.then(async () => {
    if (isOver(replay.match)) return;
    replay.update(merged(replay.match, update ?? (await fetchMatch(replay.match.move_count))));
    drawPeople(replay.match);
    if (isOver(replay.match)) afterGame();
  });
  return caughtUp;
}

function afterGame() {
  awaitDealOver();
  if (seatToken && replay.match.players.filter((player) => !player.bot).length > 1) awaitRematch();
}

// The end of the deal reveals the secrets and remarks in all the earlier rulings.
async function awaitDealOver() {
  // A cancelled tournament's unfinished games leave no record.
  if (replay.match.cancelled && !isCancelling(replay.match.rulings.at(-1))) return;
  if (!(isOver(first) && first.deal_over)) {
    while (!(await fetchMatch(replay.match.move_count)).deal_over) await pause(POLL_MS);
    replay.update(await fetchMatch(0));
  }
  part("afterwards").hidden = false;
  if (analysedMatches().includes(id)) analyse(false);
}

// The stream ends with the game.
async function awaitRematch() {
  let { match } = replay;
  while (!match.next_match_id) {
    await pause(POLL_MS);
    if (!document.hidden) match = await fetchMatch(match.move_count);
  }
  drawCompany(match);
}

async function analyse(goesToCause) {
  const target = part("analyse");
  save(ANALYSED_KEY, [...analysedMatches().filter((other) => other !== id), id].slice(-MAX_ANALYSED));
  Object.assign(target, { disabled: true, textContent: _("Analysing…") });
  try {
    const analysis = await api(`/matches/${id}/analysis`);
    replay.showAnalysis(analysis, goesToCause ? analysis.verdict.move : null);
    if (goesToCause) part("verdict").scrollIntoView({ block: "nearest" });
    target.textContent = _("Analysed");
    fill(part("notices"));
  } catch (error) {
    notify(sentence(translated(error.message)));
    Object.assign(target, { disabled: false, textContent: _("Analyse") });
  }
}

part("analyse").onclick = () => analyse(true);

if (seatToken) await takeSeat(replay, seatToken, () => catchUp());
replay.draw();
drawPeople(first);
offerSharing(replay);
if (isOver(first)) {
  afterGame();
} else {
  const path = () => `/matches/${id}/events?after_move=${replay.match.move_count}`;
  follow(path, (update) => catchUp(seatToken ? undefined : update));
}
