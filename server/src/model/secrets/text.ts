import { remembered } from "../../runtime/memoize.ts";
import { HIDDEN } from "../message.ts";
import { namesSecret } from "./key-names.ts";

// Every repetition here is bounded, so the patterns run in linear time.

const UNMISTAKABLE = new RegExp(
  [
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY/,
    // A URL with a password. Digits before a slash are a port.
    /:\/\/[^\s/:@]{0,200}:(?!\d{1,5}\/|\$[{(]|\{\{)[^\s@]{1,200}@/,
    /\b[\w.-]{1,64}:[^\s@]{1,200}@(?:tcp|unix)\(/,
    /\b[Bb]earer[ \t]{1,4}(?![Tt]okens?\b|[Aa]uth)[\w.~+/-]{6}/,
    /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_live_|AGE-SECRET-KEY-)\w{8}/,
    /\beyJ[\w-]{8,1000}\.eyJ/,
    /hooks\.slack\.com\/services\/\w/,
    // A Secret, or a patch for one, as text.
    /\bstringData["']?(?::|\/)/,
    /\bkind["']?:[ \t]{0,4}["']?Secret\b[^]{0,2000}?\bdata["']?:/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

/** A name may hold a variable: `DB_PASSWORD_${ENV}`. */
const NAME = String.raw`(?<![\w.-])([\w.-]{2,100}(?:\$\{\w{1,100}\}[\w.-]{0,100})?)`;
const GAP = String.raw`[ \t]{0,40}`;
const QUOTE = String.raw`(?:\\?["'])?`;

/** Ways to give a name a value. Each captures the name, and ends where the value begins. */
const ASSIGNMENTS = [
  `${NAME}${QUOTE}${GAP}(?::=|=>|[:=])${GAP}`,
  // YAML may put the value on the next line. A key there makes it a block, whose keys are judged in turn.
  String.raw`${NAME}:${GAP}\r?\n[ \t]{1,80}(?![ \t]|(?:- )?[\w.-]{1,100}:)`,
  String.raw`\b(?:name|key|path)${QUOTE}[:=]${GAP}${QUOTE}(?:/[\w~.-]{1,100}(?=/)){0,10}/?([\w.-]{2,100})${QUOTE}[\s,]{1,80}${QUOTE}value${QUOTE}[:=]${GAP}`,
  String.raw`(?<![\w-])--([\w.-]{2,100})[ \t]{1,4}(?:- )?(?![- \t])`,
  String.raw`<([\w.-]{2,100})>`,
  String.raw`^${GAP}(?:(require)pass|(password))[ \t]{1,4}(?=\S{1,200}$)`,
].map((source) => new RegExp(source, "gm"));

/** Text in a value's position that is no secret: a variable, a template, a boolean or nothing. */
const NO_VALUE = /\\?["']?(?:\$[{(]|\$[A-Z_][A-Z\d_]*\b|\{\{|<|\\?["']|\{\}|\[\]|(?:true|false|null)\b|\s|$)/y;

function isValueAt(text: string, offset: number): boolean {
  const isOpeningQuote = /^\\?["'][^\\"'\s]/.test(text.slice(offset, offset + 3));
  NO_VALUE.lastIndex = isOpeningQuote ? offset + (text[offset] === "\\" ? 2 : 1) : offset;
  return !NO_VALUE.test(text);
}

/** Where the first secret that is spelt out in a text begins, or -1. */
function startOfSecret(text: string): number {
  const starts = [text.search(UNMISTAKABLE)];
  for (const pattern of /[\s:=<]/.test(text) ? ASSIGNMENTS : []) {
    for (const match of text.matchAll(pattern)) {
      const end = match.index + match[0].length;
      const name = match[1] === "require" ? "password" : (match[1] ?? match[2] ?? "");
      if (!namesSecret(name) || !isValueAt(text, end)) continue;
      starts.push(end);
      break;
    }
  }
  const found = starts.filter((start) => start >= 0);
  return found.length > 0 ? Math.min(...found) : -1;
}

/** Whether free text shows a secret: a private key, a URL with a password, `DB_PASS=…`, a bearer header. */
export function isSecretText(text: string): boolean {
  return startOfSecret(text) >= 0;
}

/** Prose up to the first secret that it spells out. Where the secret ends cannot be told, so the rest goes too. */
export const withoutSecretText = remembered((text) => {
  const start = startOfSecret(text);
  return start < 0 ? text : text.slice(0, start) + HIDDEN;
});

/** Whether `part` stands in `text`, and not in the middle of a word or a number. */
export function holdsWord(text: string, part: string): boolean {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) {
    if (!/[A-Za-z\d]/.test((text[at - 1] ?? "") + (text[at + part.length] ?? ""))) return true;
  }
  return false;
}
