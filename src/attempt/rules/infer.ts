// Finds rules in edits that mended findings, much as Getafix and Refazer do:
//
// 1. Each edit becomes a template, at its own node and at a few of the nodes around it.
// 2. Edits with the same template form a cluster. A part that is the same in all of them stays as written.
// 3. Each cluster's rule is replayed on the old files. It is kept if it nearly always gives what was really written.
import { groupBy } from "../../base/group-by.ts";
import type { Finding } from "../../checks/check.ts";
import type { Rule } from "../../state/memory/rules.ts";
import {
  findEdits,
  findRuleLanguage,
  locate,
  type Node,
  parseSource,
  STRING,
  selectAtLines,
  VARIABLE,
  withoutLayout,
} from "./match.ts";
import { type ChangedNode, diffTrees, identify, type Template, toTemplate } from "./tree-diff.ts";

interface MendedFile {
  path: string;
  before: string;
  after: string;
  /** The findings in each version of the file. */
  findings: { before: Finding[]; after: Finding[] };
}

const MAX_LEVELS = 4;
const MAX_TEMPLATE_LENGTH = 300;
const MAX_NODE_LENGTH = 5000;
const MAX_CONTEXT_LENGTH = 3000;
const MAX_CANDIDATES = 40;
/** A rule that names something, such as a function, is less likely to be a coincidence. */
const MIN_EDITS = { named: 2, general: 3 };
const MIN_AGREEMENT = 0.9;

type ParsedFile = ReturnType<typeof parseFile>;
type Sample = Template & { file: ParsedFile; code: string; level: number; pair: ChangedNode };

/** Returns new rules, best first. Edits that a `known` rule would have made teach nothing. */
export function inferRules(mended: MendedFile[], known: Rule[]): Rule[] {
  const files = mended.flatMap((file) => {
    const language = findRuleLanguage(file.path);
    return language ? parseFile(file, language) : [];
  });
  const explained = new Set(known.flatMap((rule) => replay(rule, files).agreed));

  const candidates = listClusters(files.flatMap(listSamples))
    .slice(0, MAX_CANDIDATES)
    .flatMap((cluster) => toCandidate(cluster, files) ?? [])
    .sort((a, b) => b.agreed.length - a.agreed.length || Number(a.isGuess) - Number(b.isGuess) || a.level - b.level);

  return candidates.flatMap(({ rule, agreed, isNamed }) => {
    if (agreed.filter((key) => !explained.has(key)).length < MIN_EDITS[isNamed ? "named" : "general"]) return [];
    for (const key of agreed) explained.add(key);
    return rule;
  });
}

const spans = (node: Node, line: number | null) =>
  line !== null && locate(node).firstLine <= line && line <= locate(node).lastLine;

function parseFile(file: MendedFile, language: string) {
  const root = parseSource(language, file.before);
  const { changed, innermost } = diffTrees(root, parseSource(language, file.after));
  // The root and other long nodes are changed by any edit, so they say nothing about one finding.
  const edits = innermost.filter(({ parent, old }) => parent && old.text().length <= MAX_NODE_LENGTH);
  const fixes = edits.flatMap((edit) => {
    const { firstLine } = locate(edit.old);
    // The finding may be on the line where the surrounding call or statement begins.
    const lines = [
      firstLine,
      ...listLevels(edit)
        .map(({ old }) => locate(old).firstLine)
        .filter((line) => line >= firstLine - 3),
    ];
    const line = lines.find((each) => file.findings.before.some((finding) => finding.line === each));
    const codes = new Set(file.findings.before.filter((finding) => finding.line === line).map(({ code }) => code));
    const remains = (code: string) =>
      file.findings.after.some((finding) => finding.code === code && finding.line === locate(edit.now).firstLine);
    return [...codes].flatMap((code) => (line && !remains(code) ? { edit, code, line } : []));
  });
  return { ...file, language, root, changed, fixes };
}

function listLevels(edit: ChangedNode): ChangedNode[] {
  const levels: ChangedNode[] = [];
  for (
    let pair = edit;
    pair.parent && levels.length < MAX_LEVELS && pair.old.text().length <= MAX_NODE_LENGTH;
    pair = pair.parent
  )
    levels.push(pair);
  return levels;
}

function listSamples(file: ParsedFile): Sample[] {
  return file.fixes.flatMap(({ edit, code, line }) =>
    listLevels(edit).flatMap((pair, level) => {
      const template = spans(pair.old, line) && toTemplate(pair, file);
      const isShort = template && template.pattern.length + template.replacement.length <= MAX_TEMPLATE_LENGTH;
      return isShort ? { ...template, file, code, level, pair } : [];
    }),
  );
}

/** Largest first. Each cluster is also split by each variable, because a change may be right for only one name. */
function listClusters(samples: Sample[]): Sample[][] {
  const byTemplate = groupBy(samples, ({ file, code, pair, pattern, replacement }) =>
    [file.language, code, pair.old.kind(), pattern, replacement].join("\0"),
  );
  return [...byTemplate.values()]
    .flatMap((cluster) => {
      const parts = Object.keys(cluster[0]?.values ?? {}).flatMap((name) => [
        ...groupBy(cluster, ({ values }) => values[name]).values(),
      ]);
      return [cluster, ...parts.filter(({ length }) => length < cluster.length)];
    })
    .filter(({ length }) => length >= MIN_EDITS.named)
    .sort((a, b) => b.length - a.length || Number(a[0]?.level) - Number(b[0]?.level));
}

function toCandidate(cluster: Sample[], files: ParsedFile[]) {
  const [first] = cluster;
  if (!first) return undefined;
  const { file, code, level, pair, values } = first;
  const isSame = (name: string) => name in values && cluster.every((sample) => sample.values[name] === values[name]);
  // An argument that is only passed on says nothing about the change, even if the few samples share it.
  const [head = "", ...rest] = first.pattern.split(/[([]/);
  const isPassedOn = (name: string) => !head.includes(name) && first.replacement.includes(name) && rest.length > 0;
  const hasNamedHead = (head.match(VARIABLE) ?? []).some(isSame);
  const isConstant = (name: string) => isSame(name) && !(hasNamedHead && isPassedOn(name));
  const variables = Object.keys(values).filter((name) => !isConstant(name));
  const rename = (name: string) => name.replace(/\w$/, String.fromCharCode(65 + variables.indexOf(name)));
  const fill = (template: string) =>
    template.replace(VARIABLE, (name) =>
      isConstant(name) ? String(values[name]) : name in values ? rename(name) : name,
    );
  const [pattern, replacement] = [fill(first.pattern), fill(first.replacement)];
  // A quoted type or key often needs another edit than a name does.
  const notStrings = variables
    .filter((name) => !cluster.some((sample) => STRING.test(sample.values[name] ?? "")))
    .map(rename);
  const example = {
    before: pair.old.text().slice(0, MAX_TEMPLATE_LENGTH),
    after: pair.now.text().slice(0, MAX_TEMPLATE_LENGTH),
  };
  const isNamed = Object.keys(values).some((name) => isConstant(name) && /\p{L}/u.test(String(values[name])));

  // A rule that writes a new name wherever its pattern fits is the more likely to be wrong.
  const listWords = (code: string): string[] => code.replace(VARIABLE, "").match(/\w+/g) ?? [];
  const isGuess = !isNamed && listWords(replacement).some((word) => !listWords(pattern).includes(word));

  // A pattern such as a parameter does not parse alone, so ever more of the code around it is tried.
  const { start, end } = locate(pair.old);
  for (const around of [pair.old, ...pair.old.ancestors()]) {
    const context =
      file.before.slice(locate(around).start, start) + pattern + file.before.slice(end, locate(around).end);
    if (context.length > MAX_CONTEXT_LENGTH) break;

    const rule: Rule = {
      code,
      language: file.language,
      pattern,
      replacement,
      within: { context, kind: String(pair.old.kind()) },
      notStrings,
      example,
    };
    if (!findEdits(rule, file.root, file.before).some((edit) => edit.start === start && edit.end === end)) continue;
    const { agreed, total } = replay(rule, files);
    return agreed.length >= total * MIN_AGREEMENT ? { rule, agreed, isNamed, isGuess, level } : undefined;
  }
  return undefined;
}

/** Applies a rule to the findings that were mended. `agreed` has a key for each time that it gives the real edit. */
function replay(rule: Rule, files: ParsedFile[]): { agreed: string[]; total: number } {
  const results = files.flatMap((file) => {
    const fixedLines = new Set(file.fixes.filter(({ code }) => code === rule.code).map(({ line }) => line));
    if (file.language !== rule.language || !fixedLines.size) return [];

    const lines = file.findings.before.flatMap(({ code, line }) =>
      code === rule.code && line && fixedLines.has(line) ? line : [],
    );
    return selectAtLines(findEdits(rule, file.root, file.before), lines).map(({ edit, line }, index, all) => {
      const real = file.changed.get(identify(edit.node))?.now.text() ?? "";
      const place = index - all.findIndex((other) => other.line === line);
      return withoutLayout(real) === withoutLayout(edit.text) ? `${file.path} ${rule.code} ${line} ${place}` : "";
    });
  });
  return { agreed: results.filter(Boolean), total: results.length };
}
