/** What breaks parsers of any language. */
const AWKWARD = [
  ..."\0\t\n\r \"'\\\u0085\u00a0\u2028\ufeffé😀",
  "\ud800",
  "\r\n",
  "__proto__",
  "constructor",
  "-1",
  "4294967296",
  "9223372036854775808",
  "1e999",
];
const LONGEST = 60_000;
const LONGEST_KEPT = 1000;
const MOST_KEPT = 2000;

/** Makes inputs from a target's seeds and tokens, and from earlier inputs that were well-formed. */
export class Mutator {
  kept = [];

  constructor(seed, { seeds, tokens }) {
    this.state = seed;
    this.seeds = seeds;
    this.tokens = tokens;
  }

  next() {
    let text = this.sample();
    for (let edits = 1 + this.below(1 + this.below(5)); edits > 0; edits--) text = this.edit(text);
    return (this.below(400) === 0 ? this.inflate(text) : text).slice(0, LONGEST);
  }

  keep(text) {
    if (text.length <= LONGEST_KEPT)
      this.kept[this.kept.length < MOST_KEPT ? this.kept.length : this.below(MOST_KEPT)] = text;
  }

  edit(text) {
    const [before, part, after] = this.cut(text);
    switch (this.below(9)) {
      case 0:
        return before + after;
      case 1:
        return before + part + part + after;
      case 2:
        return before + this.cut(this.sample())[1] + after;
      case 3:
        return before + this.pick([part, this.sample()]) + this.pick(["", part + after]);
      case 4:
        return before + this.pick(AWKWARD) + part + after;
      case 5:
        return before + this.token() + after;
      case 6:
        return before + this.token() + part + this.token() + after;
      default:
        return before + this.token() + part + after;
    }
  }

  /** Long runs and deep nesting, which show up backtracking and recursion without a limit. */
  inflate(text) {
    const [before, part, after] = this.cut(text);
    const [opening, closing] = [this.pick([part, this.token()]), this.pick(["", this.token()])];
    const times = Math.min(this.pick([30, 300, 30_000]), LONGEST / 2 / (opening.length + closing.length));
    return before + opening.repeat(times) + part + closing.repeat(times) + after;
  }

  /** Into three, at any character or at the edges of words or lines. */
  cut(text) {
    const edge = this.pick([/(?:)/g, /\b/g, /^/gm]);
    const edgeFrom = (offset) => {
      edge.lastIndex = offset;
      return edge.exec(text)?.index ?? text.length;
    };
    const start = edgeFrom(this.below(text.length + 1));
    const end = edgeFrom(start + this.below(this.pick([2, 8, 60])));
    return [text.slice(0, start), text.slice(start, end), text.slice(end)];
  }

  sample() {
    return this.pick(this.kept.length > 0 && this.below(2) ? this.kept : this.pick(this.seeds));
  }

  token() {
    return this.pick(this.tokens);
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  /** The high bits of a linear congruential generator. */
  below(bound) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * bound);
  }
}
