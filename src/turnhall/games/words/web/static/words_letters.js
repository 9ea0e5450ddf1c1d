// A game's letters, as rules/alphabet.py has them. A blank is its letter in lower case, or in brackets if it has no case.

export const BLANK = "?";

const OTHER_FORMS = { "'": "ʼ", "’": "ʼ", ך: "כ", ם: "מ", ן: "נ", ף: "פ", ץ: "צ" };

export class Alphabet {
  #blanks;
  #letters;
  #aliases;

  constructor({ tiles, aliases }) {
    this.letters = tiles.map((tile) => tile.letter).filter((letter) => letter !== BLANK);
    const all = [...this.letters, ...Object.entries(aliases ?? {}).flat()];
    const unusual = all.includes("İ") ? { I: "ı", İ: "i", ẞ: "ß" } : { ẞ: "ß" };
    const blankOf = (letter) => {
      const lower = letter.toLowerCase();
      const blank = unusual[letter] ?? (lower.toUpperCase() === letter ? lower : letter);
      return all.includes(blank) ? `[${letter}]` : blank;
    };
    this.#blanks = new Map(all.map((letter) => [letter, blankOf(letter)]));
    this.#letters = new Map([...this.#blanks].map(([letter, blank]) => [blank, letter]));
    this.#aliases = aliases ?? {};
  }

  isBlank(written) {
    return this.#letters.has(written);
  }

  blankFor(letter) {
    return this.#blanks.get(letter);
  }

  hasCase(letter) {
    return this.blankFor(letter) !== `[${letter}]`;
  }

  // The letter that a tile or a blank on the board shows.
  letterOf(written) {
    return this.#letters.get(written) ?? written;
  }

  // What it takes from a rack.
  tileFor(written) {
    return this.isBlank(written) ? BLANK : written;
  }

  // The letter that a key stands for, which may be none of this game's.
  typed(key) {
    const forms = [this.letterOf(key), OTHER_FORMS[key], key.toUpperCase(), key.toLowerCase()];
    const letter = forms.find((form) => this.#blanks.has(form)) ?? key.toUpperCase();
    return this.#aliases[letter] ?? letter;
  }
}

const alphabets = new WeakMap();

export function alphabetOf(setup) {
  if (!alphabets.has(setup)) alphabets.set(setup, new Alphabet(setup));
  return alphabets.get(setup);
}
