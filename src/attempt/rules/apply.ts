// Applies rules to the findings of the aimed checks, and keeps only the edits that the checks confirm.

import { isUtf8 } from "node:buffer";
import { setImmediate } from "node:timers/promises";
import { authorise } from "../../agent/policy/authorise.ts";
import type { Permissions } from "../../base/config/settings.ts";
import { groupBy } from "../../base/group-by.ts";
import { applyEdits } from "../../base/text.ts";
import { type Check, type Finding, listProblems } from "../../checks/check.ts";
import { compareRuns, subtract } from "../../checks/compare.ts";
import { findLanguage } from "../../checks/file-kinds.ts";
import type { Rule, RuleUse } from "../../state/memory/rules.ts";
import { isPlainMode, type TreeEntry } from "../../workspace/git/repository.ts";
import { isSecretOrEncrypted } from "../../workspace/snapshot/secret-files.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";
import type { CheckPorts } from "../ports.ts";
import { type AttemptSpec, getMustPassChecks } from "../spec.ts";
import { parseOutline } from "../validators/guard/syntax/outline.ts";
import { replaceTexts } from "../validators/probes/test-trees.ts";
import {
  areRulesAvailable,
  type Edit,
  findEdits,
  findRuleLanguage,
  parseSource,
  selectAtLines,
  withoutOverlaps,
} from "./match.ts";

const MAX_FILE_BYTES = 500_000;
/** Each round runs the checks once. */
const MAX_ROUNDS = 8;

interface TextFile {
  entry: TreeEntry;
  text: string;
}

type Site = Omit<Edit, "node"> & { rule: Rule; file: TextFile };
type Scope = Pick<AttemptSpec, "checks" | "subtask">;

export interface RuleContext {
  spec: Scope;
  ports: Pick<CheckPorts, "check">;
  config: WorkspaceConfig;
  permissions: Permissions;
  /** Limits the rules to some files. */
  isWanted?(file: string): boolean;
}

const isAimed = ({ role }: Check) => role === "until";

/** The findings that a rule could be bound to: those with a code and a place. */
export async function listLocatedFindings(
  { spec, ports }: Pick<RuleContext, "spec" | "ports">,
  tree: string,
): Promise<Finding[]> {
  let findings: Finding[] = [];
  for (const check of getMustPassChecks(spec).filter(isAimed))
    findings = findings.concat(listProblems(check, await ports.check(check, tree)));
  const located = findings.filter(({ file, line, code }) => file && line && code && findRuleLanguage(file));
  return located.length && areRulesAvailable() ? located : [];
}

/** Reads those of the files that are text, and that `edit_file` could change without approval. */
export async function readEditableFiles(
  { config, permissions }: Pick<RuleContext, "config" | "permissions">,
  tree: string,
  paths: Set<string | null>,
): Promise<TextFile[]> {
  const { repository } = config;
  const mayEdit = (path: string) =>
    !isSecretOrEncrypted(config, path) &&
    ["read_file", "edit_file", "write_file"].every(
      (tool) => authorise({ tool, risk: "internal_draft", targets: [{ text: path }] }, permissions).verdict === "allow",
    );
  const wanted = (await repository.entries(tree)).filter(
    ({ path, mode }) => paths.has(path) && isPlainMode(mode) && mayEdit(path),
  );
  const sizes = await repository.sizes(wanted);
  const entries = wanted.filter((_, index) => Number(sizes[index]) <= MAX_FILE_BYTES);
  return (await repository.read(entries)).flatMap((bytes, index) =>
    entries[index] && isUtf8(bytes) ? { entry: entries[index], text: String(bytes) } : [],
  );
}

/** Whether an edit adds anything that the guard watches for, such as a suppression, a cast or a made-up default. */
export async function addsEscapeHatch(path: string, before: string, after: string): Promise<boolean> {
  const language = findLanguage(path);
  const [old, now] = language
    ? [await parseOutline(path, before, language, false), await parseOutline(path, after, language, false)]
    : [];
  const kinds = (outline: typeof old) => outline?.matches.map(({ what }) => what) ?? [];
  return !old || !now || subtract(kinds(now), kinds(old), String).length > 0;
}

/** Returns the tree with the confirmed edits, and what each rule did. */
export async function applyRules(
  context: RuleContext,
  rules: Rule[],
  tree: string,
): Promise<{ tree: string; uses: RuleUse[] }> {
  const queue = [await findSites(context, rules, tree)];
  let kept = { tree, sites: [] as Site[] };

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const batch = queue.shift();
    if (!batch?.length) break;

    const sites = [...kept.sites, ...batch];
    const edited = [...groupByFile(sites)].map(([{ entry, text }, own]) => ({ entry, text: applyEdits(text, own) }));
    const next = await replaceTexts(context.config.repository, tree, edited);
    const culprits = await findCulprits(context, { from: tree, to: next }, sites);
    const rest = batch.filter((site) => !culprits?.has(site));

    if (!culprits) kept = { tree: next, sites };
    else if (rest.length < batch.length) queue.unshift(...(rest.length ? [rest] : []));
    else if (batch.length > 1) queue.push(batch.slice(0, batch.length >> 1), batch.slice(batch.length >> 1));
  }

  const placed = placeSites(kept.sites);
  const uses = [...groupBy(placed, ({ site }) => site.rule)].map(([rule, own]) => ({
    rule,
    sites: own.map(({ site, first, before, after }) => ({ file: site.file.entry.path, line: first, before, after })),
  }));
  return { tree: kept.tree, uses };
}

/** Sorted by rule, so that halving them tends to separate a bad rule from the others. */
async function findSites(context: RuleContext, rules: Rule[], tree: string): Promise<Site[]> {
  const findings = (await listLocatedFindings(context, tree)).filter(
    ({ code, file }) => rules.some((rule) => rule.code === code) && context.isWanted?.(file ?? "") !== false,
  );
  const byFile = groupBy(findings, ({ file }) => file);
  const sites: Site[] = [];

  for (const file of await readEditableFiles(context, tree, new Set(byFile.keys()))) {
    // Parsing many files must not stall the daemon's other goals.
    await setImmediate();
    const { path } = file.entry;
    const language = findRuleLanguage(path) ?? "";
    const root = parseSource(language, file.text);
    let open = byFile.get(path) ?? [];
    const own: Site[] = [];

    for (const rule of rules.filter((each) => each.language === language)) {
      const lines = open.flatMap(({ code, line }) => (code === rule.code && line) || []);
      const selected = lines.length ? selectAtLines(findEdits(rule, root, file.text), lines) : [];
      const edits = withoutOverlaps(selected.map(({ edit: { node, ...edit } }) => ({ ...edit, rule, file })));
      if (!edits.length || (await addsEscapeHatch(path, file.text, applyEdits(file.text, edits)))) continue;
      own.push(...edits);
      open = open.filter(({ code, line }) => code !== rule.code || !selected.some((each) => each.line === line));
    }
    sites.push(...withoutOverlaps(own));
  }
  return sites.sort((a, b) => rules.indexOf(a.rule) - rules.indexOf(b.rule));
}

const groupByFile = (sites: Site[]) =>
  groupBy(
    sites.toSorted((a, b) => a.start - b.start),
    ({ file }) => file,
  );

/** Where each site is once all of them are applied, and its lines before and after. */
function placeSites(sites: Site[]) {
  return [...groupByFile(sites)].flatMap(([file, own]) => {
    const [oldLines, newLines] = [file.text.split("\n"), applyEdits(file.text, own).split("\n")];
    let shift = 0;
    return own.map((site) => {
      const first = site.firstLine + shift;
      const last = first + site.text.split("\n").length - 1;
      shift = last - site.lastLine;
      return {
        site,
        first,
        last,
        before: oldLines.slice(site.firstLine - 1, site.lastLine).join("\n"),
        after: newLines.slice(first - 1, last).join("\n"),
      };
    });
  });
}

/** Undefined if every site's finding is gone and nothing is worse. Otherwise the sites that are known to be at fault. */
async function findCulprits(
  { spec, ports }: RuleContext,
  { from, to }: { from: string; to: string },
  sites: Site[],
): Promise<Set<Site> | undefined> {
  const placed = groupBy(placeSites(sites), ({ site }) => site.file.entry.path);
  const sitesAt = ({ file, line }: Finding) =>
    (placed.get(file ?? "") ?? [])
      .filter(({ first, last }) => line && first <= line && line <= last)
      .map(({ site }) => site);

  for (const check of [...spec.checks.filter(isAimed), ...spec.checks.filter((each) => !isAimed(each))]) {
    const [before, after] = [await ports.check(check, from), await ports.check(check, to)];
    const { regressions } = compareRuns(before, after, { changed: new Set(placed.keys()), renamed: new Map() });
    const unmended = isAimed(check)
      ? after.findings.flatMap((finding) => sitesAt(finding).filter(({ rule }) => rule.code === finding.code))
      : [];
    const blamed = regressions.flatMap((finding) => {
      const near = sitesAt(finding);
      // A wrong type shows where it is used, which is usually below the edit.
      const above = placed.get(finding.file ?? "")?.findLast(({ first }) => first <= (finding.line ?? 0));
      return near.length ? near : (above?.site ?? []);
    });
    const isWorse =
      regressions.length > 0 ||
      (before.passed && !after.passed) ||
      after.timedOut ||
      (after.stoppedEarly && !before.stoppedEarly);
    if (isWorse || unmended.length) return new Set([...unmended, ...blamed]);
  }
  return undefined;
}
