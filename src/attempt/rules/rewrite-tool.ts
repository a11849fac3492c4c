import { readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import {
  createFileFilter,
  decodeFile,
  examinePath,
  locateForReading,
  locateForWriting,
  writeProjectFile,
} from "../../agent/tools/project-file.ts";
import { withLineEnds } from "../../agent/tools/replace.ts";
import { defineTool, type Tool, ToolError } from "../../agent/tools/tool.ts";
import { groupBy } from "../../base/group-by.ts";
import { isWithin } from "../../base/paths.ts";
import { applyEdits } from "../../base/text.ts";
import { formatCount, MAX_TIMER_MS } from "../../base/units.ts";
import type { Finding } from "../../checks/check.ts";
import { formatPaths } from "../../workspace/git/file-names.ts";
import type { AttemptPorts } from "../ports.ts";
import type { AttemptSpec } from "../spec.ts";
import { inspectWork } from "../validate.ts";
import { addsEscapeHatch, applyRules, listLocatedFindings, type RuleContext, readEditableFiles } from "./apply.ts";
import {
  findEdits,
  findMatches,
  findRuleLanguage,
  parseSource,
  type Rewrite,
  VARIABLE,
  withoutOverlaps,
} from "./match.ts";

const MAX_FILES = 5000;

type Rewritten = { path: string; text: string; count: number; skipped?: number };

/** The `rewrite` tool. In a goal with findings it makes a rule, which changes only the places of those findings. */
export const createRewriteTool = (spec: AttemptSpec, ports: AttemptPorts): Tool =>
  defineTool({
    name: "rewrite",
    description:
      "Make one structural change in many places, with an ast-grep pattern: $A is one node and $$$A several, as in load($A) to load({ id: $A }). If the goal has findings, only their places change.",
    schema: z.object({
      pattern: z.string().trim().min(1).max(2000),
      replacement: z.string().max(2000),
      path: z.string().optional(),
    }),
    risk: "internal_draft",
    timeoutMs: MAX_TIMER_MS,
    examine: examinePath,

    async run({ pattern, replacement, path = "." }, { workspace, permissions }) {
      const defined = new Set<string>(pattern.match(VARIABLE));
      const unknown = replacement.match(VARIABLE)?.find((name) => !defined.has(name));
      if (unknown) throw new ToolError(`The replacement uses ${unknown}, which the pattern does not have.`);

      const { tree, config } = workspace;
      // The checks are about to run the agent's code.
      const objection = await inspectWork(spec, { tree, report: "", ending: "finished" }, ports);
      if (objection && objection.by !== "change") throw new ToolError(`First mend this: ${objection.rejected.why}`);

      const folder = locateForReading(workspace, path).path;
      const isPermitted = createFileFilter("rewrite", path, workspace, permissions);
      const isWanted = (file: string) => (!folder || isWithin(file, folder)) && isPermitted(file);
      // The call itself has been allowed, so only rules about particular files still apply.
      const context: RuleContext = { spec, ports, config, permissions: { ...permissions, mode: "default" }, isWanted };
      const findings = await listLocatedFindings(context, tree);
      const rewritten = findings.length
        ? await rewriteFindings(context, { pattern, replacement }, tree, findings, ports)
        : await rewriteEverywhere(context, { pattern, replacement }, tree);
      if (!rewritten.length)
        throw new ToolError(
          findings.length
            ? "Nothing was changed: it matches at no finding, makes a check worse, or adds a cast or a suppression."
            : "Nothing matches it. A pattern must be one whole expression or statement.",
        );

      for (const { path, text } of rewritten) {
        const location = locateForWriting(workspace, path);
        const old = decodeFile(readFileSync(location.file));
        writeProjectFile(location, withLineEnds(text.replace(/^\ufeff/, ""), old?.text ?? ""), old);
      }
      const total = rewritten.reduce((sum, { count }) => sum + count, 0);
      const listFiles = (key: "count" | "skipped") =>
        formatPaths(
          rewritten.flatMap((file) => (file[key] ? file.path : [])),
          20,
        );
      const skipped =
        listFiles("skipped") &&
        ` Matches that are nested or hold more, such as a comment, are left in ${listFiles("skipped")}.`;
      return `Changed ${formatCount(total, "place")}${total ? ` in ${listFiles("count")}` : ""}.${skipped}`;
    },
  });

type Change = Pick<Rewrite, "pattern" | "replacement">;

function toRewrite(change: Change, language: string): Rewrite {
  // Outside a function, Go reads `a.B(c)` as a conversion to a type.
  const within =
    language === "go" && /^[\w.$]+\(.*\)$/s.test(change.pattern)
      ? { context: `func _() { ${change.pattern} }`, kind: "call_expression" }
      : undefined;
  return { ...change, language, within };
}

async function rewriteFindings(
  context: RuleContext,
  change: Change,
  tree: string,
  findings: Finding[],
  { record }: Pick<AttemptPorts, "record">,
): Promise<Rewritten[]> {
  const kinds = groupBy(findings, ({ file, code }) => `${findRuleLanguage(file ?? "")} ${code}`);
  const rules = [...kinds.values()].flatMap(([first]) =>
    first
      ? {
          ...toRewrite(change, findRuleLanguage(first.file ?? "") ?? ""),
          code: first.code,
          example: { before: "", after: "" },
        }
      : [],
  );
  const result = await applyRules(context, rules, tree);
  for (const { rule, sites } of result.uses) {
    const example = { before: sites[0]?.before.trim() ?? "", after: sites[0]?.after.trim() ?? "" };
    record({ type: "rule.applied", rule: { ...rule, example }, sites });
  }

  const byFile = groupBy(
    result.uses.flatMap(({ sites }) => sites),
    ({ file }) => file,
  );
  const files = await readEditableFiles(context, result.tree, new Set(byFile.keys()));
  return files.map(({ entry: { path }, text }) => ({ path, text, count: byFile.get(path)?.length ?? 0 }));
}

async function rewriteEverywhere(context: RuleContext, change: Change, tree: string): Promise<Rewritten[]> {
  const paths = (await context.config.repository.entries(tree))
    .map(({ path }) => path)
    .filter((path) => context.isWanted?.(path) && findRuleLanguage(path));
  if (paths.length > MAX_FILES)
    throw new ToolError(`That is more than ${formatCount(MAX_FILES, "file")}. Give a narrower path.`);

  const words = change.pattern.replace(VARIABLE, "").match(/\w+/g) ?? [];
  const rewritten: Rewritten[] = [];
  for (const { entry, text: before } of await readEditableFiles(context, tree, new Set(paths))) {
    if (!words.every((word) => before.includes(word))) continue;
    const language = findRuleLanguage(entry.path) ?? "";
    await setImmediate();
    const [rewrite, root] = [toRewrite(change, language), parseSource(language, before)];
    const { length: matches } = findMatches(rewrite, root);
    if (!matches) continue;
    const edits = withoutOverlaps(findEdits(rewrite, root, before));

    const text = applyEdits(before, edits);
    if (await addsEscapeHatch(entry.path, before, text))
      throw new ToolError(
        "Nothing was changed: a rewrite may not add a cast, a suppression or a default that hides an error.",
      );
    rewritten.push({ path: entry.path, text, count: edits.length, skipped: matches - edits.length });
  }
  return rewritten;
}
