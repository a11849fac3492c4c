// Finds the secrets that can be recognised by their form, in any text.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";

/**
 * The gcp rule reads files. The other two report a whole URL, whereas `findUrlLogins` finds just the password, for any
 * scheme.
 */
const UNUSED_RULE = /-(gcp|basicauth|database-connection-string)$/;
const RULES = rules.filter(({ meta }) => meta.type === "scanner" && !UNUSED_RULE.test(meta.id));

/** Token formats that secretlint lacks, or knows in only one exact length. */
const OTHER_TOKENS = new RegExp(
  [
    /\bsk-(?=[\w-]{0,80}\d)[\w-]{32,}|\b[sr]k_live_\w{20,}|\bhf_[A-Za-z\d]{34}\b/,
    /\bgh[pousr]_\w{36,}|\bgithub_pat_\w{40,}|\bglpat-[\w-]{20,}/,
    /\bAKIA[A-Z\d]{16}\b|\bAIza[\w-]{35}|\bAGE-SECRET-KEY-1[A-Z\d]{58}/,
    /(?<=discord(?:app)?\.com\/api\/webhooks\/\d{1,30}\/)[\w-]{20,}/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);
/** secretlint only finds a key that has its END line, which truncated output lacks. */
const PRIVATE_KEY_BODY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----\r?\n(?:[\w-]+: .*\r?\n)*\s*([\w+/=][\w+/=\r\n]{39,})/g;
/** The end of a private key whose BEGIN line was cut out of the output. */
const PRIVATE_KEY_END = /(?<= left out …\]\n)[\w+/=\r\n]{40,}(?=\n-----END [A-Z ]{0,20}PRIVATE KEY)/g;
const LOGIN = /:\/\/([^\s:/@"'`]{0,200}):([^\s/"'`]{1,200})@([\w.-]*)/g;

/** Finds API tokens, webhook addresses and private keys. */
export function findApiTokens(text: string): string[] {
  // Most texts have no word as long as a token, so the rules need not be compiled or run.
  if (!/\S{20}/.test(text)) return [];

  // secretlint's shortest patterns also match code, such as `SG.client.send`.
  const reported = runSecretlint(text).filter((value) => value.length >= 20 && /\d/.test(value));
  const keys = [...text.matchAll(PRIVATE_KEY_BODY)].map(([, body = ""]) => body.trimEnd());
  return [...reported, ...keys, ...(text.match(PRIVATE_KEY_END) ?? []), ...(text.match(OTHER_TOKENS) ?? [])];
}

/** The logins in URLs, as in `postgres://user:password@host`. */
export const findUrlLogins = (text: string) =>
  [...text.matchAll(LOGIN)].map(([, user = "", password = "", host = ""]) => ({ user, password, host }));

/**
 * Runs secretlint's rules without its engine. The engine is asynchronous, and masking must be synchronous. It also
 * keeps a profile of every call, which would fill the daemon's memory.
 */
function runSecretlint(content: string): string[] {
  const found: string[] = [];
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    createTranslator: () => (messageId, data) => ({ message: "", messageId: String(messageId), data }),
    // The secret is taken from the message's data, because the range that the AWS rule reports includes the variable's
    // name.
    report: ({ message }) => found.push(String(Object.values(message.data ?? {})[0] ?? "")),
    ignore() {},
  };
  const source = { content, filePath: "text" } as SecretLintSourceCode;
  for (const rule of RULES) rule.create(context, {}).file?.(source);
  return found;
}
