import { type Check, isMet } from "../../../checks/check.ts";
import { findReaders } from "../../../checks/ecosystems/index.ts";
import { createProjectFiles } from "../../../checks/project-files.ts";
import { collectUserText } from "../../../state/queue/goal.ts";
import { reverseChange } from "../../../workspace/git/repository.ts";
import type { CheckPorts } from "../../ports.ts";
import { getMustPassChecks } from "../../spec.ts";
import type { Candidate, Validator } from "../validator.ts";
import { findCheckInputs } from "./check-inputs.ts";
import type { BaselineFinding, GuardInput } from "./guard-input.ts";
import { inspectChanges } from "./inspect.ts";
import { isSubmodule, readFileChanges } from "./read-changes.ts";

/**
 * Rejects a change that makes a check pass without fixing anything, such as by suppressing an error or editing a test.
 * This file gathers the input. `inspect.ts` applies the rules.
 */
export const guard: Validator = {
  name: "guard",

  async judge(candidate, ports) {
    const files = await readFileChanges(candidate);
    const input = await createGuardInput(candidate, ports);
    let judgement = await inspectChanges(files, input);

    // Edited tests may go to the reviewer if the old tests also pass. Finding that out costs a run of the checks, so it
    // is only done when it would change the verdict.
    if (judgement.rejected && input.isAimed && input.isReviewed) {
      const lenient = await inspectChanges(files, { ...input, oldTestsPass: true });
      if (!lenient.rejected && (await passesWithout(judgement.rejected.revert ?? [], candidate, ports)))
        judgement = lenient;
    }

    const submodules = candidate.changes
      .filter(isSubmodule)
      .map(({ path }) => `The guard did not look into the submodule ${path}.`);
    return { ...judgement, notChecked: [...(judgement.notChecked ?? []), ...submodules] };
  },
};

/** Whether the aimed checks pass with these files as they were at the start. */
async function passesWithout(paths: string[], { spec, work, changes, workspaceConfig }: Candidate, ports: CheckPorts) {
  const tree = await workspaceConfig.repository.applyChanges(
    work.tree,
    changes.filter(({ path }) => paths.includes(path)).map(reverseChange),
  );
  for (const check of getMustPassChecks({ checks: spec.checks })) {
    if (!isMet(check, await ports.check(check, tree, tree === spec.start ? {} : { phase: "reverted" }))) return false;
  }
  return true;
}

async function createGuardInput({ spec, workspaceConfig }: Candidate, ports: CheckPorts): Promise<GuardInput> {
  const { repository } = workspaceConfig;
  const project = createProjectFiles(repository, await repository.entries(spec.start), [], {});
  const isAimed = spec.checks.some(({ role }) => role === "until") || Boolean(spec.metric);
  const problems: BaselineFinding[] = [];
  const testFiles = new Set<string>();
  const failingFiles = new Set<string>();
  const outputs: string[] = [];

  for (const check of isAimed ? getMustPassChecks({ checks: spec.checks }) : []) {
    const { findings, tests, output } = await ports.check(check, spec.start);
    const source = classifyCheck(check);
    for (const finding of findings) problems.push({ ...finding, source });
    if (source === "run") outputs.push(output);
    for (const { file, status } of tests) {
      if (file) testFiles.add(file);
      if (file && status === "fail") failingFiles.add(file);
    }
  }

  const failingTests: string[] = [];
  for (const file of failingFiles) failingTests.push((await project.read(file)) ?? "");

  return {
    goalText: collectUserText(spec),
    allowEdit: spec.request.allowEdit,
    isAimed,
    isReviewed: spec.isReviewed ?? false,
    problems,
    testFiles: [...testFiles],
    output: outputs.join("\n"),
    failingTests,
    paths: project.paths,
    checkInputs: await findCheckInputs(spec.checks, project, spec.metric?.check),
  };
}

function classifyCheck({ kind, expanded }: Check): BaselineFinding["source"] {
  const kinds = [kind, ...findReaders(expanded).map((reader) => reader.kind)];
  if (kinds.includes("typecheck") || kinds.includes("build")) return "compiler";
  return kinds.includes("lint") ? "linter" : "run";
}
