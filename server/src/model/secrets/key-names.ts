import { remembered } from "../../runtime/memoize.ts";
import { nearestName } from "../suggest.ts";

const KEY_WORDS =
  "(?:api|access|secret|private|license|licence|encryption|signing|master|session|client|auth|ssh|tls|app)_?key";
const STRONG_WORDS = `pass(?:word|wd|phrase)?|pwd|secret|token|${KEY_WORDS}`;
const WEAK_WORDS = "credential|creds|dsn|connection_?string|cookie|salt|authorization|pw";
const ENDS_IN_SECRET = new RegExp(
  `(?:(?:^|_)(?:${STRONG_WORDS}|${WEAK_WORDS})|password|secret|token)s?(?:_(?:data|value|hash|base|b64|\\d+))*$`,
);
const SECRET_WITHIN = new RegExp(`(?:^|_)(?:${STRONG_WORDS})_(.+)`);
const REFERENCE =
  /^existing_|pull_secrets?$|(?:proxy|cgi|grpc|wsgi)_pass$|(?:^|_)(?:name|namespace|ref|path|file|mode|enabled|create)$/;
/** Words that, after a secret word, make the key a setting about secrets: `tokenTtl`, `PASSWORD_MIN_LENGTH`. */
const SETTING = new RegExp(
  `(?:^|_)(?:${`name namespace ref path file dir folder mount url uri endpoint host port server addr address domain id
    arn type kind class mode method format version provider backend driver engine store source manager operator
    controller template prefix suffix header field param key label annotation selector env var policy strategy
    algorithm encoding encryption auth authentication audience issuer scope role region ttl timeout interval period
    duration lifetime lifespan expiry expires expiration age rotation refresh reset renew second minute hour day length
    size min max limit count rate cache enable enabled disable disabled required through user username image tag
    checksum reload sync`
    .split(/\s+/)
    .join("|")})s?(?:_|$)`,
);

/**
 * - `secret`: all below the key is secret (`dbPassword`, `credentials`).
 * - `secretText`: text directly under it is (`DB_PASSWORD_PROD`), but a block is not.
 * - `reference`: it names or describes a secret without holding it (`passwordFile`).
 */
type KeyRole = "secret" | "secretText" | "reference" | "plain";

export const roleOfKey = remembered((key): KeyRole => {
  const words = key
    .replace(/^[a-z\d.-]+\//, "")
    // A variable says nothing of the key: `DB_PASSWORD_${ENV}` is no setting.
    .replace(/(?<=.)[_.-]?\$\{\w{1,100}\}/g, "")
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^A-Za-z\d]+/g, "_")
    .toLowerCase();
  if (REFERENCE.test(words)) return "reference";
  if (ENDS_IN_SECRET.test(words)) return "secret";
  const rest = SECRET_WITHIN.exec(words)?.[1];
  if (rest !== undefined) return SETTING.test(rest) ? "plain" : "secretText";
  const last = words.slice(words.lastIndexOf("_") + 1);
  return /^p.{5,7}d$/.test(last) && last !== "passed" && isSpeltLike(last, "password") ? "secretText" : "plain";
});

export function namesSecret(key: string): boolean {
  const role = roleOfKey(key);
  return role === "secret" || role === "secretText";
}

/** Whether `word` is `meant`, or a typo of it. */
export function isSpeltLike(word: string, meant: string): boolean {
  return word === meant || nearestName(word, [meant]) !== undefined;
}
