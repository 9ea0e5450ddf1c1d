// Text in the page's language. It mirrors the site's Python package `languages`.

const code = document.documentElement.lang.replace("-", "_");
const ENGLISH = { texts: {}, patterns: [], pluralIndex: () => 0 };
const { texts, patterns, pluralIndex } = code === "en" ? ENGLISH : await import(`./languages/${code}.js`);

// For Intl. English dates have the day first, as on the pages that the server writes.
export const locale = code === "en" ? "en-GB" : document.documentElement.lang;

export const whole = (number) => number.toLocaleString(locale).replace("-", "−");

export const listed = (items, type = "conjunction") => new Intl.ListFormat(locale, { type }).format(items);

// A value may be an element. The text then comes back in pieces, which `html` and `fill` accept.
function filled(text, values) {
  const pieces = text.split(/(\{\w+(?:!t)?(?::[^{}]*)?\})/).map((piece) => {
    const [, name, isTheHalls, forms] = piece.match(/^\{(\w+)(!t)?(?::(.*))?\}$/) ?? [];
    if (!name || !(name in values)) return piece;
    const value = values[name];
    if (forms) return forms.split("|")[pluralIndex(Number(String(value).replace(/\D/g, "").slice(-9)))];
    return isTheHalls ? translated(value) : value;
  });
  return pieces.some((piece) => piece instanceof Node) ? pieces : pieces.join("");
}

export const pgettext = (context, english, values = {}) => filled(texts[`${context}|${english}`]?.[0] ?? english, values);

export const _ = (english, values = {}) => filled(texts[`|${english}`]?.[0] ?? english, values);

// The number is {n} in the text.
export function ngettext(singular, plural, number, values = {}) {
  const form = texts[`|${singular}`]?.[pluralIndex(Math.abs(number))] ?? (number === 1 ? singular : plural);
  return filled(form, { n: whole(number), ...values });
}

function valuesIn(text, literals, names) {
  const [first, ...between] = literals;
  const last = between.pop();
  const end = text.length - last.length;
  let start = first.length;
  if (start > end || !text.startsWith(first) || !text.endsWith(last)) return null;
  const values = [];
  for (const literal of between) {
    const found = text.indexOf(literal, start);
    if (found < 0 || found + literal.length > end) return null;
    values.push(text.slice(start, found));
    start = found + literal.length;
  }
  values.push(text.slice(start, end));
  const regrouped = (value) => (/^\d{1,3}(,\d{3})+$/.test(value) ? whole(Number(value.replaceAll(",", ""))) : value);
  return Object.fromEntries(names.map((name, place) => [name, regrouped(values[place])]));
}

function recognized(sentence) {
  if (texts[`hall|${sentence}`]) return texts[`hall|${sentence}`][0];
  for (const [literals, names, translation] of patterns) {
    const values = valuesIn(sentence, literals, names);
    if (values) return filled(translation, values);
  }
  // Such as "bot.toml, line 3: ..." or "dots: passed."
  const [, place, rest] = sentence.match(/^(.*?): (.*)$/) ?? [];
  const own = rest && recognized(rest);
  return own ? `${place}: ${own}` : "";
}

function translatedLine(line) {
  const words = line.trimStart();
  const pieces = words.split(/(?<=[.?]) /);
  const done = [];
  while (pieces.length > 0) {
    // A name can have a full stop and a space in it, and so look like several sentences.
    const size = [1, 2, 3].find((count) => recognized(pieces.slice(0, count).join(" "))) ?? 1;
    const sentence = pieces.splice(0, size).join(" ");
    done.push(recognized(sentence) || sentence);
  }
  return line.slice(0, line.length - words.length) + done.join(" ");
}

// Something that the hall wrote in English.
export function translated(text) {
  const lines = String(text ?? "").split("\n");
  // A report quotes a bot's log, where "ready" or "round 2" is not the hall's.
  const isFromTraceback = (line) => line.startsWith('  File "');
  const isProse = (line) => lines.length === 1 || (!isFromTraceback(line) && /\.$|\S \S+ \S+ \S/.test(line));
  return lines.map((line) => (isProse(line) ? translatedLine(line) : line)).join("\n");
}
