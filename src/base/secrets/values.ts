// Tells a secret from an ordinary setting, by its name and by how its value looks.

const PASSWORD_NAME =
  /(password|passwd|passphrase|passcode|mnemonic|secret|token|api_?key|(^|_|db|pg|ssh)(pass|pwd?|pin))(_(prod|production|live|staging|dev|old|new))?_?\d*$/;
const KEY_NAME =
  /(password|passwd|passphrase|secret|key|token|credential)s?(_|\d|$)|(^|_)(pass|auth|authorization|creds?|dsn|private|salt|webhook)(_|\d|$)/;
/** A name such as TOKEN_TTL or PASSWORD_FILE is about a secret, and does not hold one. */
const DESCRIPTIVE_NAME =
  /_(id|name|user|username|file|path|dir|url|uri|host|port|type|method|mode|provider|algorithm|header|prefix|length|ttl|timeout|expiry|in|enabled|ref|arn|alg|storage|strategy|scopes?|domain|limit|size)$|(^|_)(max|min|num)_(\w+_)?tokens?$/;

const BOOLEAN_OR_NULL = /^(true|false|yes|no|on|off|none|null|nil|undefined)$/i;
/**
 * Defaults for development, and the keys that people give to a local model server that needs none. Masking them would
 * blank out ordinary words all over the source.
 */
const COMMON_VALUE =
  /^(dev|development|production|staging|local|localhost|test|testing|debug|default|demo|example|admin|root|user|guest|pass|password|secret|token|string|changeme|postgres|mysql|redis|mongo|docker|redacted|1234(56?)?|dummy|empty|fake|placeholder|unused|not.needed|ollama|lm.studio)$/i;
/** Matches a value that points elsewhere: a variable, a template field, a nested list or map, or a file path. */
const REFERENCE =
  /^(\$[A-Z_][A-Z\d_]*|%\w+%|<.*>|[{[](.*[}\]])?|[\w-]+\/[\w./-]+\.[a-z]{1,4})$|^([.~]{1,2}|\/[a-z]+|\/Users)\/|\$[{(]|\{\{|#\{/;
const PLACEHOLDER = /example|sample|dummy|fake|placeholder|change.?(me|this)|replace|your|redacted|insecure|\.\.\./i;

/** Shorter values match too much other text. */
export const MIN_SECRET_LENGTH = 4;

/** `apiKey`, `API-KEY` and `api.key` all become `api_key`. */
export const snakeCase = (name: string) =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[.-]/g, "_")
    .toLowerCase();

/**
 * What kind of secret a setting's name suggests. The kinds differ because a password, unlike a key, can look like any
 * word.
 */
export function classifyName(given: string): "password" | "key" | undefined {
  const name = snakeCase(given);
  if (DESCRIPTIVE_NAME.test(name)) return undefined;
  if (PASSWORD_NAME.test(name)) return "password";
  return KEY_NAME.test(name) ? "key" : undefined;
}

/** Whether a value is empty, is a boolean, or only says where the secret is, as `$DB_PASSWORD` does. */
export const isEmptyOrReference = (value: string) =>
  !value.trim() || BOOLEAN_OR_NULL.test(value) || REFERENCE.test(value);

export const isHarmlessValue = (value: string) => isEmptyOrReference(value) || COMMON_VALUE.test(value);

/** Whether a value stands in for a secret, as `your-key-here` and `ghp_xxxxxxxx` do. */
export const isPlaceholder = (value: string) => PLACEHOLDER.test(value) || new Set(value.slice(-20)).size <= 2;

const mixesLettersAndDigits = (value: string) => /\d/.test(value) && /[a-z]/i.test(value);

/** Whether a value is long, mixes letters and digits, and lacks the separators of a path, a host or a sentence. */
export const looksLikeToken = (value: string) =>
  value.length >= 16 && mixesLettersAndDigits(value) && !/[/\s.]/.test(value);

/**
 * Matches words and numbers joined by separators, such as `shop-assets-2024` or a model id. No generated key looks like
 * that.
 */
const isCompoundName = (value: string) => /^[a-z]+\d?([-_]([a-z]+\d?|\d{1,8}|\d{1,3}[a-z])){2,}$/.test(value);

/** Whether a value is worth masking wherever it appears. `NODE_ENV=production` and `SORT_KEY=name` are not. */
export function isSecretValue(name: string, value: string): boolean {
  if (value.length < MIN_SECRET_LENGTH) return false;
  if (looksLikeToken(value) && !value.startsWith("${") && !isCompoundName(value)) return true;
  if (isHarmlessValue(value)) return false;

  const kind = classifyName(name);
  return kind === "password" || (kind === "key" && (value.length >= 12 || !/^([A-Z]?[a-z_-]+|\d{1,5})$/.test(value)));
}

/** Whether a password found in an ordinary file is probably real. `hunter2` and `password123` are not. */
export function looksLikeRealPassword(value: string): boolean {
  if (/[^!-~]/.test(value) || isEmptyOrReference(value) || isPlaceholder(value)) return false;
  if (/passw|secret|test/i.test(value) && !/[a-z\d]{24}/i.test(value)) return false;
  // The last test rules out names such as `app-tls-v2`.
  return (
    value.length >= 10 &&
    mixesLettersAndDigits(value) &&
    !/^([a-z]+\d?|\d{1,4})([-_./:]([a-z]+\d?|\d{1,4}))+$/.test(value)
  );
}

/** Whether a value has a run such as `000000` or `abcdef`, which a generated key almost never has. */
export function looksHandTyped(value: string): boolean {
  let run = 0;
  for (let at = 1; at < value.length && run < 5; at++) {
    const step = value.charCodeAt(at) - value.charCodeAt(at - 1);
    run = step === 0 || step === 1 ? run + 1 : 0;
  }
  return run === 5;
}
