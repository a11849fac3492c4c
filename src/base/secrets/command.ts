// Finds the passwords in a shell command that the user wrote.
import type { Settings } from "../config/settings.ts";
import { findSecretValues } from "./key-values.ts";
import { findUrlLogins } from "./scan.ts";
import { classifyName, isEmptyOrReference, isHarmlessValue, isSecretValue, MIN_SECRET_LENGTH } from "./values.ts";

/**
 * Matches one shell word, quoted or not. It is a lookahead, so that the search continues inside the word, as in
 * `URL="a?token=b"`.
 */
const VALUE =
  /(?=(?<written>"(?<double>(?:[^"\\]|\\.)*)"|'(?<single>[^']*)'|(?<bare>(?:[^\s"'`;&|<>()\\]|\\.){1,1000})))/;
const followedByValue = ({ source }: RegExp) => new RegExp(source + VALUE.source, "g");

/** The text that comes before a secret value. If a pattern captures no `name`, the value is treated as a password. */
const PREFIXES = [
  /(?<![\w.-])(?<name>[\w.-]+)=/,
  /(?<![\w-])--?(?!-|no-)(?<name>[\w-]*(?:[Pp]ass(?:word|wd|phrase)?|[Ss]ecret|[Tt]oken|[Kk]ey))[ \t]+(?!-)/,
  /(?<=["'])(?<name>[\w-]+):[ \t]*(?:(?:Bearer|Basic|[Tt]oken)[ \t]+|(?<=-[\w-]+:[ \t]*))/,
  /(?=-)(?<=\bcurl\b[^;|&]{0,500}\s)(?:-u[ \t]*|--user[ \t=]+)["']?[^\s:]+:/,
  /(?=-)(?<=\b(?:mysql\w*|mariadb)\b[^;|&]{0,500}\s)-p/,
  /(?=-)(?<=\b(?:sshpass|docker login|mongosh)\b[^;|&]{0,500}\s)-p[ \t]*/,
  /(?=-)(?<=\bredis-cli\b[^;|&]{0,500}\s)-a[ \t]+/,
  /(?=-)(?<=\bsqlcmd\b[^;|&]{0,500}\s)-P[ \t]*/,
  /\b(?:sqlplus|expdp|impdp)(?:[ \t]+-\w+)*[ \t]+\w+\/(?=[^\s@]+@)/,
  /\bCookie:[ \t]*(?:[\w.-]+=)?/,
  /\b(?:echo|printf)[ \t]+(?:-n[ \t]+|["']?%s["']?[ \t]+)?(?=[^;|&]{1,200}\|[^;|&]{0,200}(?:-stdin\b|\bsudo -S))/,
  /\s-pass(?:in|out|word)?[ \t]+pass:/,
  /"(?<name>[\w-]+)"[ \t]*:[ \t]*(?=")/,
].map(followedByValue);

/**
 * Returns the strings to mask. A password that is too short or too common to mask everywhere comes with the text before
 * it.
 */
export function findSecretsInCommand(command: string): string[] {
  const logins = findUrlLogins(command).flatMap(({ user, password }) =>
    chooseTextToMask(password, `${user}:${password}`),
  );
  const urls = command.match(/\bhttps?:\/\/[^\s"'`]+/g) ?? [];

  const values = PREFIXES.flatMap((prefix) => [...command.matchAll(prefix)]).flatMap(({ 0: before, groups = {} }) => {
    const { name = "password", written = "", double, single, bare = "" } = groups;
    const unquoted = double ?? single ?? bare;
    const value = single ?? unquoted.replace(/\\(.)/g, "$1");
    const kind = classifyName(name);

    if (kind === "password")
      return [...chooseTextToMask(value, before + written), ...chooseTextToMask(unquoted, before + written)];
    return (kind && isSecretValue(name, value)) || value.includes("://") ? findSecretValues([[name, value]]) : [];
  });
  const webhooks = findSecretValues(urls.filter((url) => /hook/i.test(url)).map((url) => ["webhook", url]));
  return [...new Set([...logins, ...values, ...webhooks])];
}

function chooseTextToMask(password: string, inContext: string): string[] {
  if (isEmptyOrReference(password)) return [];
  return password.length < MIN_SECRET_LENGTH || isHarmlessValue(password) ? [inContext] : [password];
}

interface GoalCommands {
  request: { until: string[]; check: string[]; run?: string; metric?: { command: string } };
  settings?: Pick<Settings, "checks" | "setup">;
  /** The checks of earlier goals, which run again when a result is applied. */
  watch?: string[];
}

/** The passwords in the commands of a goal's options and settings. */
export function findSecretsInGoalCommands({ request, settings, watch = [] }: GoalCommands): string[] {
  const checks = Object.values(settings?.checks ?? {}).map(({ command }) => command);
  const commands = [
    ...request.until,
    ...request.check,
    request.run,
    request.metric?.command,
    settings?.setup,
    ...checks,
    ...watch,
  ];
  return commands.flatMap((command) => (command ? findSecretsInCommand(command) : []));
}
