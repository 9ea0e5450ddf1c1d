// Describes rulings, outcomes and their analysis.

import { html, ruleLink, sentence, signed } from "./dom.js";

const spaced = (word) => word.replaceAll("_", " ");
const milliseconds = (number) => `${number.toLocaleString("en")} ms`;

export function scoreLines(match, lines, mover) {
  const rows = lines.map(({ seat, label, rule, points }) => {
    const whose = seat === mover ? "" : `${match.players[seat].name}: `;
    return html("li", {}, html("span", {}, whose, label), ruleLink(rule), html("b", {}, signed(points)));
  });
  return rows.length > 0 && html("ul", { class: "items" }, rows);
}

// The record of a cancelled match ends with its seats resigning, which no player chose.
export const isCancelling = (ruling) => ruling?.forfeit === "cancelled";

export function moveText(ruling) {
  if (isCancelling(ruling)) return "cancelled";
  return ruling.forfeit ? `forfeit: ${spaced(ruling.forfeit)}` : ruling.move;
}

export function describeRuling(match, ruling) {
  if (isCancelling(ruling)) {
    return [html("h2", {}, "Cancelled"), html("p", { class: "quiet" }, "An organizer ended the game here. Nobody wins it.")];
  }
  const cpu = ruling.cpu_ms > 0 ? ` (CPU ${milliseconds(ruling.cpu_ms)})` : "";
  const took = (ruling.time_ms > 0 || cpu) && `, ${milliseconds(ruling.time_ms)}${cpu}`;
  return [
    html("h2", {}, `${ruling.number}. ${moveText(ruling)}`, ruling.points !== 0 && html("b", {}, signed(ruling.points))),
    html("p", { class: "quiet mover" }, html("span", { class: "name" }, match.players[ruling.seat].name), `· ${spaced(ruling.outcome)}`, took, ruleLink(ruling.rule)),
    ruling.note && html("p", {}, sentence(ruling.note)),
    scoreLines(match, ruling.lines, ruling.seat),
    ruling.remark && html("blockquote", {}, ruling.remark),
  ];
}

export function describeOutcome(match) {
  const { winners, reason, rule } = match.outcome;
  const names = winners.map((seat) => match.players[seat].name).join(" and ");
  const verdict = winners.length > 1 ? `A draw between ${names}` : `${names} wins`;
  const why = match.rulings.at(-1)?.forfeit ? "forfeit" : spaced(reason);
  return html("p", {}, html("b", {}, verdict), ` (${why}) `, ruleLink(rule));
}

export function describeEnding(match) {
  const lines = scoreLines(match, match.outcome.lines);
  return lines && html("div", { class: "analysis" }, html("b", {}, "At the end"), lines);
}

export function lossMark(judged) {
  if (!judged?.loss) return "";
  return `${judged.exact ? "" : "≈"}−${judged.loss}${judged.decisive ? " ??" : ""}`;
}

export function describeAnalysis(judged) {
  if (judged.loss === null) {
    return html("p", { class: "analysis quiet" }, sentence(judged.comment || "this move is not judged."));
  }
  const verdict = judged.loss ? `Lost ${judged.loss} against the best move.` : "No move was better.";
  const best = judged.best.map(({ move, value }) =>
    html("li", {}, html("span", {}, move), html("b", {}, signed(value))),
  );
  return html(
    "div",
    { class: "analysis" },
    html("p", {}, html("span", { class: "tag" }, judged.exact ? "exact" : "estimate"), " ", verdict),
    judged.decisive && html("p", { class: "bad" }, "This move threw the game away."),
    judged.comment && html("p", { class: "quiet" }, sentence(judged.comment)),
    judged.loss > 0 && [html("b", {}, "Better"), html("ul", { class: "items" }, best)],
  );
}
