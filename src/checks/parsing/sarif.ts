// Reads SARIF 2.1, the standard report of linters and other static analysers.
import { unescape as unescapeUri } from "node:querystring";
import { z } from "zod";
import type { CheckReport, Finding } from "../check.ts";
import type { ToolRun } from "../ecosystem.ts";
import { createPathResolver } from "../folders.ts";
import { parseJsonAs } from "./json.ts";

const message = z.object({ text: z.string().optional(), id: z.string().optional() });
const artifact = z.object({ uri: z.string().optional(), index: z.number().optional() });
const location = z.object({
  physicalLocation: z
    .object({
      artifactLocation: artifact.optional(),
      region: z.object({ startLine: z.number().optional() }).optional(),
    })
    .optional(),
});
const result = z.object({
  ruleId: z.string().optional(),
  ruleIndex: z.number().optional(),
  kind: z.string().optional(),
  level: z.string().optional(),
  baselineState: z.string().optional(),
  message: message.optional(),
  locations: z.array(location).nullish(),
  suppressions: z.array(z.object({ status: z.string().optional() })).nullish(),
});
const rule = z.object({ id: z.string(), defaultConfiguration: z.object({ level: z.string().optional() }).optional() });
const invocation = z.object({
  executionSuccessful: z.boolean().optional(),
  toolConfigurationNotifications: z.array(result).optional(),
  toolExecutionNotifications: z.array(result).optional(),
});
const toolRun = z.object({
  tool: z.object({ driver: z.object({ rules: z.array(rule).nullish() }) }).optional(),
  artifacts: z.array(z.object({ location: artifact.optional() })).nullish(),
  invocations: z.array(invocation).nullish(),
  results: z.array(result).nullish(),
});
const schema = z.object({ runs: z.array(toolRun) });

/** Undefined for text that is not SARIF. Warnings count only if the run failed, because they may be why it did. */
export function readSarif(text: string, run: ToolRun): CheckReport | undefined {
  const runs = parseJsonAs(schema, text.trimStart())?.runs;
  if (!runs) return undefined;

  const resolvePath = createPathResolver(run, /./);
  const levels = run.exitCode === 0 ? ["error"] : ["error", "warning"];

  const findings = runs.flatMap(({ tool, artifacts, invocations, results }) => {
    const rules = tool?.driver.rules ?? [];
    // A file that the tool could not parse is reported as a notification.
    const notifications = (invocations ?? [])
      .flatMap((each) => [...(each.toolConfigurationNotifications ?? []), ...(each.toolExecutionNotifications ?? [])])
      .filter(({ level }) => level === "error");

    return [...(results ?? []), ...notifications].filter(isOpen).flatMap((each): Finding[] => {
      const rule = rules[each.ruleIndex ?? -1] ?? rules.find(({ id }) => id === each.ruleId);
      if (!levels.includes(each.level ?? rule?.defaultConfiguration?.level ?? "warning")) return [];

      const { artifactLocation, region } = each.locations?.[0]?.physicalLocation ?? {};
      const uri = artifactLocation?.uri ?? artifacts?.[artifactLocation?.index ?? -1]?.location?.uri;
      return [
        {
          file: uri ? resolvePath(uriToPath(uri)) : null,
          line: region?.startLine ?? null,
          code: each.ruleId ?? rule?.id ?? "",
          message: each.message?.text ?? each.message?.id ?? "",
        },
      ];
    });
  });

  // SARIF leaves out `results` when the tool could not start its analysis.
  const stoppedEarly = runs.some(
    ({ results, invocations }) => !results || invocations?.some((each) => each.executionSuccessful === false),
  );
  return { findings, tests: [], stoppedEarly };
}

const isOpen = ({ kind = "fail", baselineState, suppressions }: z.output<typeof result>) =>
  kind === "fail" &&
  baselineState !== "absent" &&
  !suppressions?.some(({ status = "accepted" }) => status === "accepted");

const uriToPath = (uri: string) => unescapeUri(uri.replace(/^file:(\/\/)?/, ""));
