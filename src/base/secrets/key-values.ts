// Finds the secret values among environment variables, and in files that are known to hold secrets.
import { unescape as decodeUrlPart } from "node:querystring";
import { parseEnv } from "node:util";
import { findUrlLogins } from "./scan.ts";
import { classifyName, isHarmlessValue, isSecretValue, looksLikeToken, MIN_SECRET_LENGTH } from "./values.ts";

type KeyValue = [name: string, value: string];

/**
 * Matches `name = value` and `name: value` in JSON, YAML, TOML, INI and shell scripts. The search continues inside
 * quotes.
 */
const PAIR =
  /(?<![\w.-])([\w.-]{1,100})["']?[ \t]*[=:][ \t]*(?:(?="((?:[^"\\\n]|\\.){0,8000})"|'([^'\n]{0,8000})')|((?:(?!;[\w ]{1,30}=)[^\s"']){1,8000}))/g;
const XML_ELEMENT = /<([\w.-]{1,100})>([^<\n]+)<\//g;
const NETRC_PASSWORD = /\b(password)[ \t]+([^\s=:]\S*)$/gm;
const PGPASS_LINE = /^[^:\s]+:(?:\d+|\*):[^:\s]+:[^:\s]+:(.+)$/gm;
/** Matches one line of a private key, or a file that holds only a token. */
const BARE_TOKEN = /^([\w+/=]{40,}|(?=.*\d)[\w.-]{24,})(?=\r?$)/gm;

/** Node 20.12's parseEnv crashes the process on a value much longer than this. */
const MAX_PARSED_LENGTH = 16_000;

/** The names and values in a settings file of any common format. */
export const findKeyValues = (text: string): KeyValue[] =>
  [...text.matchAll(PAIR), ...text.matchAll(XML_ELEMENT)].map(toKeyValue);

const toKeyValue = ([, name = "", ...values]: string[]): KeyValue => [name, values.find(Boolean) ?? ""];

/** The secrets in an env, JSON, YAML, netrc or key file. */
export function findSecretsInFile(text: string): string[] {
  // parseEnv handles values with spaces or line breaks. The patterns add other formats, and lines that are commented
  // out.
  const start = text.length > MAX_PARSED_LENGTH ? text.slice(0, text.lastIndexOf("\n", MAX_PARSED_LENGTH) + 1) : text;
  const variables = Object.entries(parseEnv(start)).filter(([name]) => /^[\w.-]+$/.test(name)) as KeyValue[];
  const isParsed = ([name, value]: KeyValue) =>
    variables.some(([known, whole]) => known === name && whole.startsWith(`${value} `));

  const settings = [
    ...variables,
    ...findKeyValues(text).filter((setting) => !isParsed(setting)),
    ...[...text.matchAll(NETRC_PASSWORD)].map(toKeyValue),
    ...[...text.matchAll(PGPASS_LINE)].map(([, value = ""]): KeyValue => ["password", value]),
    ...findUrlLogins(text).map(({ password }): KeyValue => ["password", password]),
  ];
  return [...new Set([...findSecretValues(settings), ...(text.match(BARE_TOKEN) ?? [])])];
}

/** The secret values among these settings, in each form in which a program may print them. */
export function findSecretValues(settings: KeyValue[]): string[] {
  // With `DB_USER=shop` and `DB_PASSWORD=shop`, the password is the project's name. Masking it would blank out much of
  // the source.
  const names = new Set(
    settings.filter(([name, value]) => !classifyName(name) && /^[a-z_-]+$/.test(value)).map(([, value]) => value),
  );

  return settings
    .flatMap(([name, value]) => {
      if (/^[a-z][\w+.:-]{0,30}:\/\/\S+$/i.test(value)) return findSecretsInUrl(name, value);
      if (isSecretValue(name, value)) return listSpellings(value);
      // A very short password would match ordinary text, so it is masked only together with its name.
      const isShort = value.length < MIN_SECRET_LENGTH && classifyName(name) === "password";
      return isShort && !isHarmlessValue(value) ? [`${name}=${value}`] : [];
    })
    .filter((value) => !names.has(value));
}

function findSecretsInUrl(name: string, url: string): string[] {
  const passwords = findUrlLogins(url).flatMap(({ user, password }) => {
    if (isHarmlessValue(password) || password === user) return [];
    return password.length < MIN_SECRET_LENGTH ? [`${user}:${password}`] : [password, decodeUrlPart(password)];
  });
  const parameters = [...url.matchAll(/[?&;]([\w-]+)=([^&;#]+)/g)].filter(([, key = "", value = ""]) =>
    isSecretValue(key, value),
  );
  const tokens = url.split(/[/@:?&=]/).filter(looksLikeToken);

  // A webhook's address is itself a secret, because anyone who knows it can post to it.
  const isPrivate = /hook|dsn/i.test(name) || classifyName(name);
  const isRemote = /[/@][\w-]+(\.[\w-]+)*\.[a-z]+(:\d+)?\/./i.test(url);
  return [
    ...passwords,
    ...parameters.map(([, , value = ""]) => value),
    ...tokens,
    ...(isPrivate && isRemote ? [url] : []),
  ];
}

/**
 * The forms in which output may show a value: plain, JSON-escaped, URL-escaped, and line by line, since tools may print
 * only some lines.
 */
function listSpellings(value: string): string[] {
  const lines = value.includes("\n") ? value.split("\n").map((line) => line.trim()) : [];
  const inUrl = new URLSearchParams({ "": value }).toString().slice(1).replaceAll("+", "%20");
  return [
    value,
    JSON.stringify(value).slice(1, -1),
    inUrl,
    ...lines.filter((line) => line.length >= 8 && !line.startsWith("-----")),
  ];
}
