// Describes rulings and outcomes.

import { html, ruleLink, sentence, signed } from "./dom.js";
import { _, listed, pgettext, translated, whole } from "./language.js";

const term = (word) => translated(word.replaceAll("_", " "));

// The hall uses the first two words of bots as well, in other senses.
const OUTCOMES = { passed: pgettext("move", "passed"), withdrawn: pgettext("move", "withdrawn"), upheld: pgettext("move", "upheld") };

// By a forfeit's cause. The rules record each as `resign`, which its player never chose.
const FORFEITS = {
  timeout: (name) => _("{name} ran out of time.", { name }),
  crash: (name) => _("{name} crashed.", { name }),
  illegal_move: (name) => _("{name} made an illegal move.", { name }),
  bad_output: (name) => _("{name} answered with something that is not a move.", { name }),
  no_start: (name) => _("{name} failed to start.", { name }),
  memory: (name) => _("{name} ran out of memory.", { name }),
  withdrawn: (name) => _("{name} was withdrawn from the tournament.", { name }),
};

function describeLeaving(match, { seat, forfeit }) {
  const { name } = match.players[seat];
  if (!forfeit) return _("{name} resigned.", { name });
  return FORFEITS[forfeit]?.(name) ?? _("{name} lost by forfeit.", { name });
}

// `takenBack` maps each move that no longer stands to the ruling that undid it. `top` are the best that do.
export function standingOf(game, { rulings }) {
  const takenBack = new Map(game.takenBack?.(rulings));
  const standing = game.hasTopMove ? rulings.filter((ruling) => !takenBack.has(ruling)) : [];
  const most = standing.reduce((points, ruling) => Math.max(points, ruling.points), 1);
  return { takenBack, top: standing.filter((ruling) => ruling.points === most) };
}

function workingOf(word) {
  if (word.repeated) return _("repeated");
  return word.factor > 1 && `${word.points / word.factor} × ${word.factor}`;
}

// Of a ruling, whose lines start with one for each of its words, or of an outcome.
export function scoreLines(match, { lines, words = [], seat: mover }) {
  const rows = lines.map(({ seat, label, rule, points }, index) => {
    const whose = seat === mover ? "" : `${match.players[seat].name}: `;
    const word = words[index]?.word === label && words[index];
    const working = word && workingOf(word);
    const what = html("span", {}, whose, word ? label : translated(label));
    return html("li", {}, what, working && html("span", { class: "working" }, working), ruleLink(rule), html("b", {}, signed(points)));
  });
  return rows.length > 0 && html("ul", { class: "items" }, rows);
}

// The record of a cancelled match ends with its seats resigning, which no player chose.
export const isCancelling = (ruling) => ruling?.forfeit === "cancelled";

export function moveText(ruling) {
  if (isCancelling(ruling)) return term("cancelled");
  return ruling.forfeit ? _("forfeit: {cause}", { cause: term(ruling.forfeit) }) : translated(ruling.move);
}

function timeOf({ time_ms, cpu_ms }) {
  const [time, cpu] = [whole(time_ms), whole(cpu_ms)];
  if (cpu_ms > 0) return _("{time} ms (CPU {cpu} ms)", { time, cpu });
  return time_ms > 0 && _("{time} ms", { time });
}

const noteOf = (ruling) => `${sentence(translated(ruling.note))}.`;

function describeTakingBack(match, { move }, challenge) {
  const text = _("{name} challenged {move}, and it was taken off the board.", { name: match.players[challenge.seat].name, move });
  return html("p", { class: "bad" }, text, " ", noteOf(challenge), " ", ruleLink(challenge.rule));
}

export function describeRuling(match, ruling, { takenBack, top }) {
  if (isCancelling(ruling)) {
    return [html("h2", {}, _("Cancelled")), html("p", { class: "quiet" }, _("An organizer ended the game here. Nobody wins it."))];
  }
  const challenge = takenBack.get(ruling);
  const facts = [!ruling.forfeit && (OUTCOMES[ruling.outcome] ?? term(ruling.outcome)), timeOf(ruling)].filter(Boolean).join(", ");
  const points = ruling.points !== 0 && html("b", { class: challenge && "taken-back" }, signed(ruling.points));
  return [
    html("h2", {}, `${ruling.number}. ${moveText(ruling)}`, points),
    html(
      "p",
      { class: "quiet mover" },
      html("span", { class: "name" }, match.players[ruling.seat].name),
      facts && `· ${facts}`,
      ruleLink(ruling.rule),
      top.includes(ruling) && html("span", { class: "tag top-move" }, "★ ", _("Top move")),
    ),
    ruling.forfeit && html("p", {}, describeLeaving(match, ruling)),
    ruling.note && html("p", {}, noteOf(ruling)),
    challenge && describeTakingBack(match, ruling, challenge),
    scoreLines(match, ruling),
    ruling.remark && html("blockquote", {}, ruling.remark),
  ];
}

// What the board doesn't show of play since a seat last moved: the referee's remarks, and the others' passes and exchanges.
// A bot answers too fast for it to be seen happening.
export function describeNews(game, match) {
  const { rulings } = match;
  const undone = new Map([...standingOf(game, match).takenBack].map(([move, challenge]) => [challenge, move]));
  const recent = rulings.slice(Math.max(0, rulings.findLastIndex(({ seat }) => seat === match.seat)));
  const isNews = ({ note, seat, outcome }) => note || (seat !== match.seat && ["passed", "exchanged"].includes(outcome));
  return recent.filter(isNews).map((ruling) => {
    if (undone.has(ruling)) return describeTakingBack(match, undone.get(ruling), ruling);
    const { name } = match.players[ruling.seat];
    const what = ruling.outcome === "withdrawn" ? _("{name} lost the turn with {move}.", { name, move: ruling.move }) : `${name}: ${moveText(ruling)}.`;
    return html("p", {}, what, ruling.note && ` ${noteOf(ruling)}`, " ", ruleLink(ruling.rule));
  });
}

export function describeOutcome(match) {
  const { winners, reason, rule } = match.outcome;
  const names = listed(winners.map((seat) => match.players[seat].name));
  const verdict = winners.length > 1 ? _("A draw between {names}", { names }) : _("{name} wins", { name: names });
  const leaving = reason === "resigned" && match.rulings.findLast(({ move }) => move === "resign");
  const why = leaving ? `. ${describeLeaving(match, leaving)} ` : ` (${term(reason)}) `;
  return html("p", {}, html("b", {}, verdict), why, ruleLink(rule));
}

export function describeEnding(match) {
  const lines = scoreLines(match, match.outcome);
  return lines && html("div", { class: "analysis" }, html("b", {}, _("At the end")), lines);
}
