// The match page of a published site. The match is in the page, since there is no hall to ask.

import { part } from "./dom.js";
import { loadGame } from "./game.js";
import { Replay } from "./replay.js";
import { offerSharing } from "./share.js";

const match = JSON.parse(part("recorded").textContent);
const move = new URLSearchParams(location.search).get("move");
const replay = new Replay(await loadGame(match.ruleset.game), match, /^\d+$/.test(move) ? Number(move) : null);
replay.draw();
offerSharing(replay);
