// Splits a large number of compiler or linter findings into subtasks, without a planner. One wrong declaration can cause
// most of them, so such declarations are fixed first. A sample of the rest comes next, from which rules can be learned.
// What the rules leave is split by kind.

import type { Subtask } from "../../attempt/checkpoint-table.ts";
import type { CheckPorts } from "../../attempt/ports.ts";
import { findRuleLanguage } from "../../attempt/rules/match.ts";
import type { AttemptSpec } from "../../attempt/spec.ts";
import { groupBy } from "../../base/group-by.ts";
import { renderPrompt } from "../../base/package-files.ts";
import { formatCount } from "../../base/units.ts";
import { type Check, type Finding, listProblems } from "../../checks/check.ts";
import { formatFindings } from "../../checks/explain.ts";
import { isSourceFile } from "../../checks/file-kinds.ts";
import { onGitError } from "../../workspace/git/git.ts";
import type { Repository } from "../../workspace/git/repository.ts";

const MIN_FINDINGS_TO_SPLIT = 100;
const FINDINGS_PER_GROUP = 40;
/** A kind with fewer findings shares a group with the next one, because each group costs a conversation. */
const MIN_FINDINGS_PER_GROUP = 15;
const MAX_GROUPS = 20;
const MIN_FINDINGS_FOR_A_RULE = 15;
const SAMPLES_PER_KIND = 5;
const MAX_CAUSES = 3;
const MIN_CAUSE_SHARE = 0.1;
const MAX_EXAMPLES = 20;

/** Compilers quote the names that a finding is about. */
const QUOTED = /(['"`])(.{1,200}?)\1/g;
const DECLARATION =
  "^(export |pub[^ ]* |public |declare |abstract |default |async )*(interface|type|class|enum|struct|trait|function|def|func|fn|const) ";

const listAimedChecks = ({ checks }: AttemptSpec) =>
  checks.filter(({ role, kind }) => role === "until" && kind !== "test" && kind !== "other");

/** Returns the first subtasks of a large aimed goal, or none if it should be attempted whole. */
export async function splitFindings(spec: AttemptSpec, ports: CheckPorts, repository: Repository): Promise<Subtask[]> {
  const findings = await collectFindings(listAimedChecks(spec), spec.from, ports);
  if (findings.length < MIN_FINDINGS_TO_SPLIT) return [];

  const causes = await findCauses(findings, spec, repository);
  if (causes.length) return causes;
  const groups = groupByKind(findings, spec, []);
  const sample = chooseSample(findings, spec, []);
  return sample.length ? sample : groups.length > 1 ? groups : [];
}

/** Returns the next stage of a plan, for the findings that are left in `tree`. */
export async function splitRemainingFindings(
  spec: AttemptSpec,
  ports: CheckPorts,
  tree: string,
  { earlier, maySample }: { earlier: Subtask[]; maySample: boolean },
): Promise<Subtask[]> {
  const findings = await collectFindings(listAimedChecks(spec), tree, ports);
  const sample = maySample ? chooseSample(findings, spec, earlier) : [];
  return sample.length ? sample : groupByKind(findings, spec, earlier);
}

/** One subtask with a few findings of each common kind, from the files that have the fewest. Its edits teach rules. */
function chooseSample(findings: Finding[], spec: AttemptSpec, earlier: Subtask[]): Subtask[] {
  const byFile = [...groupBy(findings, ({ file }) => file ?? "")]
    .filter(([file]) => findRuleLanguage(file))
    .sort(([, a], [, b]) => a.length - b.length);
  const chosen = new Map<string, Finding[]>();
  const count = (matches: (finding: Finding) => boolean = () => true) =>
    [...chosen.values()].flat().filter(matches).length;

  for (const [code, own] of [...groupBy(findings, (finding) => finding.code)].sort(
    ([, a], [, b]) => b.length - a.length,
  )) {
    const isOfKind = (finding: Finding) => finding.code === code;
    if (!code || own.length < MIN_FINDINGS_FOR_A_RULE) continue;
    for (const [file, all] of byFile) {
      if (count(isOfKind) >= SAMPLES_PER_KIND) break;
      if (all.some(isOfKind) && count() + all.length <= FINDINGS_PER_GROUP) chosen.set(file, all);
    }
  }
  if (!chosen.size || count() * 2 > findings.length) return [];
  return [toSubtask({ files: [...chosen.keys()], label: "as a sample", count: count() }, 0, spec, earlier, "sample")];
}

/** Empty if a tool stopped early or a finding has no file, because the check then cannot tell when one group is done. */
async function collectFindings(checks: Check[], tree: string, ports: CheckPorts): Promise<Finding[]> {
  let findings: Finding[] = [];
  for (const check of checks) {
    const result = await ports.check(check, tree);
    if (result.stoppedEarly) return [];
    findings = findings.concat(listProblems(check, result));
  }
  return findings.every(({ file }) => file) ? findings : [];
}

/** A cause is a name that many findings quote. It must be a module, or be declared in exactly one place. */
async function findCauses(findings: Finding[], spec: AttemptSpec, repository: Repository): Promise<Subtask[]> {
  const mentions = findings.flatMap((finding) => [...listQuotedNames(finding)].map((name) => ({ name, finding })));
  const frequent = [...groupBy(mentions, ({ name }) => name)].sort(([, a], [, b]) => b.length - a.length);
  const explained = new Set<Finding>();
  const causes = new Map<string, Subtask>();

  for (const [name, own] of frequent) {
    const fresh = own.map(({ finding }) => finding).filter((finding) => !explained.has(finding));
    if (causes.size === MAX_CAUSES || fresh.length < findings.length * MIN_CAUSE_SHARE) continue;
    const isModule = !/^[\w$]+$/.test(name) || fresh.every(({ message }) => /\bmodule\b/i.test(message));
    const [declaration, ...others] = isModule ? [] : await findDeclarations(name, spec.from, repository);
    if (!isModule && (!declaration || others.length)) continue;

    for (const finding of fresh) explained.add(finding);
    const subject = declaration ? `\`${name}\`, which is declared at ${declaration}` : `the module \`${name}\``;
    // Distinct messages show more of what the declaration lacks than repeats do.
    const examples = [...new Map(fresh.map((finding) => [finding.message, finding])).values()].slice(0, MAX_EXAMPLES);
    causes.set(name, {
      id: String(causes.size + 1),
      title: `The cause of ${formatCount(fresh.length, "finding")} about ${name}`,
      instructions: renderPrompt("cause", { count: fresh.length, subject, examples: formatFindings(examples) }),
      team: spec.team.name,
      dependsOn: [],
      checks: [],
      kind: "cause",
    });
  }
  return [...causes.values()];
}

/** The names in a finding's quotes, as `User` in `'User[] | null'`, and the module that it names. */
function listQuotedNames({ message }: Finding): Set<string> {
  const [first = ""] = message.split("\n");
  const names = [...first.matchAll(QUOTED)].flatMap(({ 2: text = "", index }) =>
    /module (named )?$/i.test(first.slice(0, index))
      ? text.replaceAll('"', "")
      : (text.match(/[A-Za-z_$][\w$]{2,}/g) ?? []),
  );
  return new Set(names);
}

/** Each place as `file:line`. */
async function findDeclarations(name: string, tree: string, { git }: Repository): Promise<string[]> {
  const pattern = `${DECLARATION}${name.replaceAll("$", "\\$")}([^[:alnum:]_]|$)`;
  const output = await git(["grep", "-I", "-n", "-z", "-E", "-e", pattern, tree]).catch(onGitError(""));
  return [...output.matchAll(/^\w+:(.*)\0(\d+)\0/gm)].flatMap(([, file = "", line]) =>
    isSourceFile(file) ? `${file}:${line}` : [],
  );
}

/** A file goes whole into the group for its commonest kind of finding, so that no two subtasks edit one file. */
function groupByKind(findings: Finding[], spec: AttemptSpec, earlier: Subtask[]): Subtask[] {
  const files = [...groupBy(findings, ({ file }) => file ?? "")].map(([file, own]) => {
    const [[kind = ""] = []] = [...groupBy(own, ({ code }) => code)].sort(([, a], [, b]) => b.length - a.length);
    return { file, kind, count: own.length };
  });
  files.sort((a, b) => a.kind.localeCompare(b.kind, "en") || a.file.localeCompare(b.file, "en"));

  const maxPerGroup = Math.max(FINDINGS_PER_GROUP, findings.length / MAX_GROUPS);
  const groups: { files: string[]; kinds: Set<string>; count: number }[] = [];
  for (const { file, kind, count } of files) {
    const last = groups.at(-1);
    const fits =
      last && last.count + count <= maxPerGroup && (last.kinds.has(kind) || last.count < MIN_FINDINGS_PER_GROUP);
    if (fits)
      Object.assign(last, { files: [...last.files, file], kinds: last.kinds.add(kind), count: last.count + count });
    else groups.push({ files: [file], kinds: new Set([kind]), count });
  }

  return groups.map(({ files, kinds: [kind, ...others], count }, index) =>
    toSubtask({ files, label: kind && !others.length ? `(${kind})` : "", count }, index, spec, earlier, "group"),
  );
}

function toSubtask(
  { files, label, count }: { files: string[]; label: string; count: number },
  index: number,
  spec: AttemptSpec,
  earlier: Subtask[],
  kind: Subtask["kind"],
): Subtask {
  const others = files.length > 1 && `and ${formatCount(files.length - 1, "more file")}`;
  return {
    id: String(earlier.length + index + 1),
    title: [formatCount(count, "finding"), label, `in ${files[0]}`, others].filter(Boolean).join(" "),
    instructions: `Fix the findings in ${files.join(", ")}.`,
    team: spec.team.name,
    dependsOn: earlier.map(({ id }) => id),
    checks: listAimedChecks(spec).map((check) => ({ ...check, scope: files, isPart: true })),
    kind,
  };
}
