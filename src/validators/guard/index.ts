import { type Check, isMet } from "../../checks/check.ts";
import { readersOf } from "../../checks/ecosystems/index.ts";
import { projectFiles } from "../../checks/project-files.ts";
import { aimedChecks, type CheckPorts } from "../../executors/executor.ts";
import { usersWords } from "../../queue/goal.ts";
import { reversed } from "../../workspace/repository.ts";
import type { Candidate, Validator } from "../validator.ts";
import { inspect } from "./inspect.ts";
import { reachOf } from "./reach.ts";
import { isSubmodule, readChanges } from "./read-changes.ts";
import type { Problem, Situation } from "./situation.ts";

/** No check may be made to pass without fixing anything. */
export const guard: Validator = {
  name: "guard",

  async judge(candidate, ports) {
    const { spec, work, changes, site } = candidate;
    const renames = await site.repository.renames(spec.start, work.tree);
    const files = await readChanges(site.repository, changes, renames);
    const situation = await situationOf(candidate, ports);
    let judgement = await inspect(files, situation);

    // That takes a run of the checks, so it is tried only where it would decide the matter.
    if (judgement.rejected && situation.isAimed && situation.isReviewed) {
      const lenient = await inspect(files, { ...situation, oldTestsPass: true });
      if (!lenient.rejected && (await passesWithout(judgement.rejected.revert ?? [], candidate, ports)))
        judgement = lenient;
    }

    const submodules = changes
      .filter(isSubmodule)
      .map(({ path }) => `The guard did not look into the submodule ${path}.`);
    return { ...judgement, notChecked: [...(judgement.notChecked ?? []), ...submodules] };
  },
};

/** Whether the aimed checks pass with these files as they were at the start. */
async function passesWithout(paths: string[], { spec, work, changes, site }: Candidate, ports: CheckPorts) {
  const tree = await site.repository.patch(work.tree, changes.filter(({ path }) => paths.includes(path)).map(reversed));
  for (const check of aimedChecks({ checks: spec.checks })) {
    if (!isMet(check, await ports.check(check, tree))) return false;
  }
  return true;
}

async function situationOf({ spec, site }: Candidate, ports: CheckPorts): Promise<Situation> {
  const project = projectFiles(site.repository, await site.repository.entries(spec.start), [], {});
  const isAimed = spec.checks.some(({ role }) => role === "until");
  const problems: Problem[] = [];
  const testFiles = new Set<string>();
  const failingFiles = new Set<string>();
  const outputs: string[] = [];

  for (const check of isAimed ? aimedChecks({ checks: spec.checks }) : []) {
    const { findings, tests, output } = await ports.check(check, spec.start);
    const source = sourceOf(check);
    for (const finding of findings) problems.push({ ...finding, source });
    if (source === "run") outputs.push(output);
    for (const { file, status } of tests) {
      if (file) testFiles.add(file);
      if (file && status === "fail") failingFiles.add(file);
    }
  }

  const failingTests: string[] = [];
  for (const file of failingFiles) failingTests.push((await project.read(file)) ?? "");

  const reach = await reachOf(spec.checks, project);
  return {
    goalText: usersWords(spec),
    allowEdit: spec.request.allowEdit,
    isAimed,
    isReviewed: spec.isReviewed ?? false,
    problems,
    testFiles: [...testFiles],
    output: outputs.join("\n"),
    failingTests,
    paths: project.paths,
    reach,
  };
}

function sourceOf({ kind, expanded }: Check): Problem["source"] {
  const kinds = [kind, ...readersOf(expanded).map((reader) => reader.kind)];
  if (kinds.includes("typecheck") || kinds.includes("build")) return "compiler";
  return kinds.includes("lint") ? "linter" : "run";
}
