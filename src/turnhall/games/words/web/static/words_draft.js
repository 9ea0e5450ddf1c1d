// The move that a person is putting together. It is saved at each change, so a reload loses nothing.

import { load, save } from "../storage.js";
import { squareName, squareOf } from "./words.js";
import { BLANK } from "./words_letters.js";

export class Draft {
  constructor(key, alphabet) {
    const saved = load(key);
    this.key = key;
    this.alphabet = alphabet;
    this.placed = new Map(saved?.placed);
    this.redeemed = new Set(saved?.redeemed);
  }

  save() {
    const isEmpty = !this.placed.size && !this.redeemed.size;
    save(this.key, isEmpty ? null : { placed: [...this.placed], redeemed: [...this.redeemed] });
  }

  clear() {
    this.placed.clear();
    this.redeemed.clear();
  }

  // Takes the seat's latest view, and drops whatever no longer fits it.
  settle(view) {
    this.view = view;
    const [placed, redeemed] = [[...this.placed], [...this.redeemed]];
    this.clear();
    for (const name of redeemed) if (this.canRedeem(name)) this.redeemed.add(name);
    for (const [name, letter] of placed) this.place(name, letter);
  }

  onBoard(row, col) {
    const letter = [...(this.view.board[row] ?? "")][col];
    return letter === "." ? "" : letter;
  }

  isFree(row, col) {
    return this.onBoard(row, col) === "" && !this.placed.has(squareName(row, col));
  }

  realLetter(name) {
    return this.alphabet.letterOf(this.onBoard(...squareOf(name)));
  }

  canRedeem(name) {
    return this.view.redeemable.includes(name) && this.rack().includes(this.realLetter(name));
  }

  rack() {
    const rack = [...this.view.rack];
    for (const name of this.redeemed) rack[rack.indexOf(this.realLetter(name))] = BLANK;
    for (const letter of this.placed.values()) rack.splice(rack.indexOf(this.alphabet.tileFor(letter)), 1);
    return rack;
  }

  place(name, letter) {
    const fits = this.isFree(...squareOf(name)) && this.rack().includes(this.alphabet.tileFor(letter));
    if (fits) this.placed.set(name, letter);
    return fits;
  }

  // Null where the tiles are in no one line. A gap is written ".", for the referee to refuse.
  notation() {
    const squares = [...this.placed.keys()].map(squareOf).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
    const [[row, col], [lastRow, lastCol]] = [squares[0], squares.at(-1)];
    const hasNeighbourAcross = this.onBoard(row, col - 1) || this.onBoard(row, col + 1);
    const hasNeighbourDown = this.onBoard(row - 1, col) || this.onBoard(row + 1, col);
    const down = squares.length > 1 ? row !== lastRow : Boolean(hasNeighbourDown && !hasNeighbourAcross);
    if (squares.some((square) => (down ? square[1] !== col : square[0] !== row))) return null;
    const along = (index) => (down ? [index, col] : [row, index]);
    let [start, end] = down ? [row, lastRow] : [col, lastCol];
    while (this.onBoard(...along(start - 1))) start -= 1;
    while (this.onBoard(...along(end + 1))) end += 1;
    let word = "";
    for (let index = start; index <= end; index += 1) {
      word += this.placed.get(squareName(...along(index))) ?? (this.onBoard(...along(index)) || ".");
    }
    const first = squareName(...along(start));
    const redemptions = [...this.redeemed].map((name) => `redeem ${name}; `).join("");
    return `${redemptions}${down ? first : first.slice(1) + first[0]} ${word}`;
  }
}
