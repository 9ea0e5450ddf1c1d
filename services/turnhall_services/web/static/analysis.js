// Shows a game's analysis: its verdict, the graph of who stood better, and each move's judgement.

import { plot } from "./chart.js";
import { button, fill, html, sentence, signed, svg } from "./dom.js";
import { _, locale, translated } from "./language.js";
import { moveText } from "./rulings.js";

const GRADES = {
  inaccuracy: { sign: "?!", label: _("inaccuracy") },
  mistake: { sign: "?", label: _("mistake") },
  blunder: { sign: "??", label: _("blunder") },
};

const percent = (share, maximumFractionDigits = 0) => share.toLocaleString(locale, { style: "percent", maximumFractionDigits });

const isSimulated = (judged) => judged.chance !== null && !judged.proven;

export function lossMark(judged) {
  if (!judged?.better.length) return "";
  const sign = GRADES[judged.grade]?.sign ?? "";
  if (isSimulated(judged)) return judged.grade === "inaccuracy" ? sign : `−${percent(judged.chance_lost)} ${sign}`;
  return `${judged.exact ? "" : "≈"}−${judged.margin_lost ?? judged.loss} ${sign}`.trim();
}

export function drawVerdict(element, { verdict, luck_and_play: splits }, match, show) {
  const blamed = match.rulings[verdict.move - 1];
  const rows = splits.map(({ luck, play }, seat) => {
    const points = { luck: signed(Math.round(luck + play) - Math.round(play)), play: signed(Math.round(play)) };
    return html("li", {}, html("span", { class: "name" }, match.players[seat].name), html("b", {}, _("luck {luck}, play {play}", points)));
  });
  element.hidden = false;
  fill(
    element,
    html("p", {}, translated(verdict.text)),
    blamed && button(`${blamed.number}. ${moveText(blamed)}`, () => show(blamed.number), { class: "small" }),
    rows.length > 0 && html("ul", { class: "items" }, rows),
  );
}

// For the first seat. With more than two, each seat's own moves give it a line.
export function drawValues(element, { moves }, match, shown, show) {
  const known = moves.filter(({ chance }) => chance !== null);
  if (!known.length) return;
  const byChance = known.some(isSimulated);
  const isDuel = match.players.length === 2;
  const heightOf = ({ seat, chance, margin }) => {
    const isRivals = isDuel && seat === 1;
    return byChance ? (isRivals ? 1 - chance : chance) : isRivals ? -margin : margin;
  };
  const reach = Math.max(1, ...known.map(({ margin }) => Math.abs(margin)));
  const ticks = byChance ? [0, 0.5, 1] : [-reach, 0, reach];
  const { name } = match.players[0];
  const duelTitle = byChance ? _("Chance of winning for {name}", { name }) : _("Margin for {name} with perfect play", { name });
  const title = isDuel ? duelTitle : _("Chances of winning");
  const label = byChance ? percent : (margin) => (margin ? signed(margin) : "0");
  const content = (x, y) => {
    const at = (judged) => [x(judged.number), y(heightOf(judged))];
    const lines = isDuel ? [known] : match.players.map((player, seat) => known.filter((judged) => judged.seat === seat));
    return [
      lines.flatMap((line, seat) => stretches(line, moves).map((part) => svg("polyline", { class: `series seat-${seat}`, points: part.map(at).join(" ") }))),
      known.filter((judged) => GRADES[judged.grade] && (judged.proven || judged.grade !== "inaccuracy")).map((judged) => {
        const [cx, cy] = at(judged);
        const r = judged.grade === "blunder" ? 5 : 3;
        return svg("circle", { class: `flaw seat-${judged.seat}`, cx, cy, r }, svg("title", {}, `${judged.number}. ${GRADES[judged.grade].label}`));
      }),
    ];
  };
  fill(element, html("small", { class: "quiet name" }, title), plot({ count: match.move_count, ticks, label, title, shown, show }, content));
}

// A line is broken where a move has only an estimate.
function stretches(line, moves) {
  const parts = [];
  line.forEach((judged, at) => {
    const between = at ? moves.slice(line[at - 1].number, judged.number - 1) : null;
    if (!between || between.some(({ exact, loss }) => !exact && loss !== null)) parts.push([]);
    parts.at(-1).push(judged);
  });
  return parts;
}

function judgementOf(judged) {
  if (!isSimulated(judged)) {
    const points = judged.margin_lost ?? judged.loss;
    if (points) return _("Lost {points} against the best move.", { points });
    return judged.exact ? _("No move was better.") : _("No better move was found.");
  }
  const [chance, best] = [judged.chance, judged.chance + judged.chance_lost].map((share) => percent(share, 1));
  if (!judged.better.length) return [_("Chance of winning: {chance}.", { chance }), " ", _("No better move was found.")];
  return _("Chance of winning: {chance}, against {best} after the best move.", { chance, best });
}

// `tried` is the better move that the board shows in place of the one played, and `tryMove` changes it.
export function describeAnalysis(judged, verdict, tried, tryMove) {
  const comment = sentence(judged.comment.split("; ").map(translated).join("; "));
  if (judged.loss === null) return html("p", { class: "analysis quiet" }, comment || _("This move is not judged."));
  const better = judged.better.map((move) =>
    html(
      "li",
      {},
      button(translated(move.move), () => tryMove(move === tried ? null : move), { class: "small better-move", "aria-pressed": String(move === tried), title: _("Show on the board") }),
      isSimulated(judged) && html("span", { class: "working" }, percent(move.chance, 1)),
      html("b", {}, signed(Math.round(move.gain))),
    ),
  );
  const tags = [judged.exact && !isSimulated(judged) ? _("exact") : _("estimate"), GRADES[judged.grade]?.label];
  return html(
    "div",
    { class: "analysis" },
    html("p", {}, tags.map((tag) => tag && [html("span", { class: "tag" }, tag), " "]), judgementOf(judged)),
    verdict.kind === "thrown" && verdict.move === judged.number && html("p", { class: "bad" }, _("This move threw the game away.")),
    comment && html("p", { class: "quiet" }, comment),
    better.length > 0 && [html("b", {}, _("Better moves")), html("ul", { class: "items" }, better)],
  );
}
