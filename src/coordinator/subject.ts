// Chooses the subject of a result's commit, and fits it to the style of the project's log.
import { isDocument, isTestFile } from "../checks/file-kinds.ts";
import { readSubjects } from "../workspace/git/history.ts";
import type { GoalRun } from "./setup/goal-run.ts";

const MAX_SUBJECT_LENGTH = 72;
/** Fewer commits than this show no style. */
const MIN_SUBJECTS = 3;
const MAX_EXAMPLES = 4;
/** The prefix of a subject in the style of Conventional Commits. */
const TYPE_PREFIX = /^(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\([^)]*\))?!?: /i;

export async function readProjectSubjects({ goal, context }: Pick<GoalRun, "goal" | "context">): Promise<string[]> {
  const { head } = goal.spec.snapshot;
  const subjects = head ? await readSubjects(context.workspaceConfig.repository, head) : [];
  // Hosts add the number of the pull request when they merge it.
  return subjects.length < MIN_SUBJECTS ? [] : subjects.map((subject) => subject.replace(/ \([#!]\d+\)$/, ""));
}

/** Release commits and other very short subjects show little of the style. */
export const chooseExampleSubjects = (subjects: string[]) =>
  subjects.filter((subject) => fits(subject) && subject.split(" ").length > 2).slice(0, MAX_EXAMPLES);

const fits = (text: string) => [...text].length <= MAX_SUBJECT_LENGTH;
const toPlainLine = (line: string) =>
  line
    .replace(/^(#+ |subject: )|\*\*/gi, "")
    .replace(/\s+/g, " ")
    .trim();
const firstSentence = (line: string) => line.split(/(?<=[^.\s]{2}[.!?]) |(?<=。)/)[0] ?? "";

/** Splits a summary that has the form of a commit message. Any other has no subject. */
export function splitSummary(summary: string): { subject?: string; body: string } {
  const [first = "", ...rest] = summary.trim().split("\n");
  const subject = toPlainLine(first);
  const isSubject = fits(subject) && subject.includes(" ") && !rest[0]?.trim() && !/[.!:]$/.test(subject);
  return isSubject ? { subject, body: rest.join("\n").trim() } : { body: summary.trim() };
}

/** The model's subject, or else the first sentence of the goal or of the summary, whichever fits. */
export function chooseSubject(text: string, summary = ""): string {
  const sentences = [text, summary].map((each) => firstSentence(toPlainLine(each.trim().split("\n")[0] ?? "")));
  const [ofGoal = "", ofSummary = ""] = sentences;
  const whole = splitSummary(summary).subject ?? (fits(ofGoal) ? ofGoal : undefined);
  if (whole) return whole;
  if (fits(ofSummary) && ofSummary.split(" ").length > 2) return ofSummary;

  const start = [...ofGoal].slice(0, MAX_SUBJECT_LENGTH - 1).join("");
  return `${start.replace(/\s+\S*$/, "")}…`;
}

/** Follows what most of `subjects` do about a type prefix, the case of the first letter and a full stop. */
export function fitToLog(subject: string, subjects: string[], changedPaths: string[]): string {
  const isUsual = (pattern: RegExp, lines = subjects) =>
    lines.filter((line) => pattern.test(line)).length > lines.length / 2;
  const withoutType = (line: string) => line.replace(TYPE_PREFIX, "");
  let text = withoutType(subject).replace(/(?<!\.)\.$/, "");
  const given = TYPE_PREFIX.exec(subject)?.[0];
  const hasType = Boolean(given) || isUsual(TYPE_PREFIX);

  // A first word such as `parseDate` or `API` keeps its case.
  if (/^\p{L}\p{Ll}* /u.test(text)) {
    const descriptions = subjects.filter((line) => TYPE_PREFIX.test(line) === hasType).map(withoutType);
    if (isUsual(/^\p{Ll}/u, descriptions)) text = text.replace(/^./u, (letter) => letter.toLowerCase());
    if (isUsual(/^\p{Lu}/u, descriptions)) text = text.replace(/^./u, (letter) => letter.toUpperCase());
  }
  if (isUsual(/\.$/) && !text.endsWith("…")) text += ".";

  return hasType ? `${given ?? `${guessType(text, changedPaths)}: `}${text}` : text;
}

function guessType(text: string, paths: string[]): string {
  if (paths.every(isDocument)) return "docs";
  if (paths.every(isTestFile)) return "test";
  if (/^(add|implement|support)/i.test(text)) return "feat";
  return /^(fix|refactor|revert)/i.exec(text)?.[0].toLowerCase() ?? "chore";
}
