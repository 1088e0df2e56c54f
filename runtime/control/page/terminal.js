// Shows output as a terminal would leave it: overwritten, erased and coloured. All of it stays text.

import {element} from './dom.js';

/** @typedef {{text: string, look: string}} Cell */

/** How far the cursor can be sent, so that a little output cannot fill a great deal of memory. */
const COLUMNS = 240;
const ROWS = 50;
const COLOURS = ['grey', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', ''];
/** @type {Cell} */
const BLANK = {text: ' ', look: ''};

/* eslint-disable no-control-regex */
/** A control sequence or string, which may be cut off; any other escape; or one character with its accents. */
const TOKEN = new RegExp([
  /\x1b\[([0-?]*)[ -/]*([@-~]|$)/,
  /\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?/,
  /\x1b([ -/]*[0-~]?)/,
  /[\0-\x1f\x7f-\x9f]|.\p{M}*/su,
].map((part) => part.source).join('|'), 'gsu');
const CONTROL = /^[\0-\x1f\x7f-\x9f]/;
/* eslint-enable no-control-regex */

/** @param {number[]} levels Of red, green and blue. @returns The nearest of the colours that both themes can show. */
function nearestColour(levels) {
  const middle = (Math.max(...levels) + Math.min(...levels)) / 2;
  return COLOURS[levels.reduce((bits, level, index) => bits | (Number(level > middle) << index), 0) || 7];
}

/** @param {number[]} codes What follows a 38 or 48; the colour's own are taken off. */
function extendedColour(codes) {
  if (codes.shift() === 2) return nearestColour(codes.splice(0, 3));
  const index = codes.shift() || 0;
  if (index < 16) return COLOURS[index % 8];
  return index > 231 ? '' : nearestColour([36, 6, 1].map((unit) => Math.floor((index - 16) / unit) % 6));
}

class Screen {
  constructor() {
    /** @type {Cell[][]} With the scrollback. A hole is a blank. */
    this.lines = [[]];
    /** The first line since the screen was last cleared. */
    this.cleared = 0;
    this.row = 0;
    this.column = 0;
    this.saved = [0, 0];
    /** The last sequence sent the cursor to a place on the screen. */
    this.homed = false;
    this.style = {colour: '', bold: false, underline: false};
  }

  /** The screen's first line. */
  get top() {
    return Math.max(this.cleared, this.lines.length - ROWS);
  }

  /** @param {number} row @param {number} column */
  moveTo(row, column) {
    const {top} = this;
    this.row = Math.max(top, Math.min(row, top + ROWS));
    this.column = Math.max(0, Math.min(column, Math.max(COLUMNS, this.column)));
    while (this.lines.length <= this.row) this.lines.push([]);
  }

  /** @param {string} text */
  write(text) {
    const {row, column, style: {colour, bold, underline}} = this;
    const line = this.lines[row];
    if (text === '\n') {
      this.moveTo(row + 1, 0);
    } else if (text === '\r' || text === '\b') {
      this.moveTo(row, text === '\r' ? 0 : column - 1);
    } else if (text === '\t') {
      this.column += 8 - (column % 8);
    } else if (!CONTROL.test(text)) {
      line[this.column++] = {text, look: [colour, bold && 'bold', underline && 'underline'].filter(Boolean).join('.')};
    }
  }

  /** @param {string} name What follows an ESC. */
  escape(name) {
    if (name === '7') this.saved = [this.row, this.column];
    if (name === '8') this.moveTo(this.saved[0], this.saved[1]);
    if (name === 'M') this.moveTo(this.row - 1, this.column);
    if (name === 'c') this.clear();
  }

  /** What was on the screen goes to the scrollback. */
  clear() {
    if (this.lines[this.lines.length - 1].length > 0) this.lines.push([]);
    this.cleared = this.row = this.lines.length - 1;
  }

  /** @param {number} part 0 from the cursor on, 1 up to it, 2 all. */
  eraseLine(part) {
    const line = this.lines[this.row];
    if (part === 1) line.fill(BLANK, 0, this.column + 1);
    else line.splice(part === 0 ? this.column : 0);
  }

  /** @param {number} part As for a line. */
  eraseScreen(part) {
    if (part === 2 || (part === 0 && this.homed && this.row === this.top)) return this.clear();
    if (part !== 0) return;
    this.eraseLine(0);
    this.lines.splice(this.row + 1);
  }

  /** @param {string} name The sequence's last character. @param {number[]} codes */
  control(name, codes) {
    const {row, column, top} = this;
    const count = codes[0] || 1;
    /** @type {Record<string, number[] | undefined>} */
    const moves = {
      A: [row - count, column], B: [row + count, column], C: [row, column + count], D: [row, column - count],
      E: [row + count, 0], F: [row - count, 0], G: [row, count - 1], d: [top + count - 1, column],
      H: [top + count - 1, (codes[1] || 1) - 1],
    };
    const move = moves[name === 'f' ? 'H' : name];
    if (move) this.moveTo(move[0], move[1]);
    if (name === 'm') this.restyle(codes);
    if (name === 'K') this.eraseLine(codes[0]);
    if (name === 'J') this.eraseScreen(codes[0]);
    if (name === 'X') this.lines[row].fill(BLANK, column, column + count);
    if (name === 'P') this.lines[row].splice(column, count);
    if (name === 's' || name === 'u') this.escape(name === 's' ? '7' : '8');
    this.homed = name === 'H';
  }

  /** @param {number[]} codes Backgrounds are left out, since text must stay legible in both themes. */
  restyle(codes) {
    const {style} = this;
    for (let code; (code = codes.shift()) !== undefined;) {
      if (code === 0) Object.assign(style, {colour: '', bold: false, underline: false});
      if (code === 1 || code === 22) style.bold = code === 1;
      if (code === 4 || code === 24) style.underline = code === 4;
      if ((code >= 30 && code <= 39) || (code >= 90 && code <= 97)) style.colour = COLOURS[code % 10] || '';
      if (code === 38) style.colour = extendedColour(codes);
      if (code === 48 || code === 58) extendedColour(codes);
    }
  }
}

/** @param {string} output @returns {import('./dom.js').Child[]} For a `pre`. */
export function terminalText(output) {
  const screen = new Screen();
  for (const [text, codes, control, escape] of output.matchAll(TOKEN)) {
    // A private sequence, such as the one that hides the cursor, changes no text.
    if (control && !/[<-?]/.test(codes)) screen.control(control, codes.replace('::', ':').split(/[;:]/).map(Number));
    else if (escape) screen.escape(escape);
    else screen.write(text);
  }
  /** @type {Cell[]} */
  const pieces = [{text: '', look: ''}];
  for (const cell of screen.lines.flatMap((line) => [...line, {text: '\n', look: ''}]).slice(0, -1)) {
    const {text, look} = cell || BLANK;
    const last = pieces[pieces.length - 1];
    if (look === last.look) last.text += text;
    else pieces.push({text, look});
  }
  return pieces.map(({text, look}) => (look ? element(`span.${look}`, {}, text) : text));
}
