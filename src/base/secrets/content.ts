// Decides from its content whether a file holds a credential. A false positive leaves the user's file out of the
// snapshot, so this needs stronger evidence than masking does.

import { findKeyValues } from "./key-values.ts";
import { findApiTokens, findUrlLogins } from "./scan.ts";
import {
  classifyName,
  isPlaceholder,
  isSecretValue,
  looksHandTyped,
  looksLikeRealPassword,
  looksLikeToken,
  snakeCase,
} from "./values.ts";

/** What a file's path suggests, from the kind most likely to hold a real credential to the least. */
export type ScannedFileKind =
  /** A file that is named for the secret in it, such as `token.txt`. */
  | "token"
  | "settings"
  /** Such as `local_settings.py` and `wp-config.php`. */
  | "settings code"
  | "source"
  /** A test, a fixture or a template, where made-up credentials are usual. */
  | "example";

/** A plain `key` does not count, because it is more often a cache key or a map key. */
const CREDENTIAL_NAME =
  /(password|passwd|passphrase|secret|token|(^|_)(pass|pwd|auth)|(api|access|account|secret|private|client|license|master|signing|encryption)_?key(_data|_base)?)$/;
const PUBLIC_HOST = /^(?!127\.|(.*\.)?example\.)[\w.-]+\.(?!(test|local|localhost|invalid|example)$)\w+$/;
const BEARER_TOKEN = /(?<=\bAuthorization: *(?:Bearer|Basic) )\S+/gi;
const STRING_CONSTANT = /\b(\w{1,100})["']?[ \t]*(?:=>?|:|,)[ \t]*["']([^"'\s]{16,200})["']/g;
const VARIABLE_LINE = /^\s*(#|$|(export )?[A-Z][A-Z\d_]*=)/;

export function containsCredential(text: string, kind: ScannedFileKind): boolean {
  const isMadeUp = (value: string) =>
    isPlaceholder(value) || (kind !== "settings" && kind !== "token" && looksHandTyped(value));
  // A private key is so long that it can contain a placeholder word by chance, so a long random token always counts.
  if (findApiTokens(text).some((token) => !isMadeUp(token) || (token.length > 200 && new Set(token).size > 50)))
    return true;
  if (kind === "example") return false;

  const logins = findUrlLogins(text).filter(({ password }) => looksLikeRealPassword(password) && !isMadeUp(password));
  if (kind === "source") return logins.some(({ host }) => PUBLIC_HOST.test(host));
  if (kind === "settings code") {
    const isCredential = ([, name = "", value = ""]: string[]) =>
      CREDENTIAL_NAME.test(snakeCase(name)) && looksLikeRealPassword(value) && !isMadeUp(value);
    return [...text.matchAll(STRING_CONSTANT)].some(isCredential) || containsCredential(text, "source");
  }
  if (kind === "token" && text.split(/\s+/).some((word) => looksLikeToken(word) && looksLikeRealPassword(word)))
    return true;
  if (text.match(BEARER_TOKEN)?.some(looksLikeRealPassword)) return true;

  // This is an env file under another name, so even a weak password in it is real.
  const isEnvFile = text.split("\n").every((line) => VARIABLE_LINE.test(line));
  const isWeakPassword = (name: string, value: string) =>
    isEnvFile && classifyName(name) === "password" && isSecretValue(name, value) && !isPlaceholder(value);
  return (
    logins.length > 0 ||
    findKeyValues(text).some(
      ([name, value]) =>
        CREDENTIAL_NAME.test(snakeCase(name)) && (looksLikeRealPassword(value) || isWeakPassword(name, value)),
    )
  );
}

/** Whether a PEM file holds only certificates and public keys, which share their file extensions with private keys. */
export function isPublicPem(text: string): boolean {
  const labels = text.match(/(?<=^-----BEGIN )[A-Z\d ]+/gm) ?? [];
  return labels.length > 0 && labels.every((label) => /CERTIFICATE|PUBLIC KEY|PARAMETERS|CRL/.test(label));
}
