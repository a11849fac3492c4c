import { formatCount } from "../../../base/units.ts";
import { filterByStatus, isMet } from "../../../checks/check.ts";
import { isDependencyFile, isDocument } from "../../../checks/file-kinds.ts";
import type { CheckPorts } from "../../ports.ts";
import type { Candidate, Judgement } from "../validator.ts";
import { type Effect, findRemovable } from "./bisect.ts";
import { type Hunk, toPlace, treeWithout } from "./hunks.ts";
import { compareVariant, type ProbeRunner, type Reference } from "./runner.ts";
import { readTestFiles } from "./test-trees.ts";

/**
 * Finds the hunks that the checks pass without. `hunks` are those that change what runs. A linter or a compiler counts
 * only if the goal aims at it, because it misses a hunk without having run it.
 */
export async function findUnexercised(
  candidate: Candidate,
  hunks: Hunk[],
  runner: ProbeRunner,
  ports: CheckPorts,
): Promise<Judgement> {
  const { work, workspaceConfig } = candidate;
  // Without a manifest's hunk the dependencies would have to be installed again.
  const probed = hunks.filter(({ isTest, file }) => !isTest && !isDependencyFile(file.path) && !isDocument(file.path));
  const relevant = runner.references
    .filter(({ check }) => check.kind === "test" || check.kind === "other" || check.role !== "watched")
    .sort((a, b) => a.result.durationMs - b.result.durationMs);

  const tryWith = (references: Reference[], spareMs: number) => async (without: Hunk[]) => {
    const tree = await treeWithout(workspaceConfig.repository, work.tree, without);
    return runUntilNoticed(references, (reference) => runner.run(reference, tree, { phase: "reverted" }, spareMs));
  };

  // A few tests can show that a hunk is needed. Only the whole checks can show that it is not.
  const quick = probed.length > 1 ? await narrowToTellingTests(candidate, relevant, runner, ports) : [];
  const wholeMs = relevant.reduce((sum, { result }) => sum + result.durationMs, 0);
  const first = quick.length
    ? await findRemovable(probed, tryWith(quick, wholeMs * 1.2))
    : { removable: probed, untried: [] };
  const second = await findRemovable(first.removable, tryWith(relevant, 0));

  const untried = first.untried.length + second.untried.length;
  const gap = `\`probeBudget\` ran out before ${untried} of ${formatCount(probed.length, "hunk")} had been tried against the checks.`;
  return { facts: { unexercised: second.removable.map(toPlace) }, notChecked: untried ? [gap] : [] };
}

async function runUntilNoticed(
  references: Reference[],
  run: (reference: Reference) => ReturnType<ProbeRunner["run"]>,
): Promise<Effect> {
  for (const reference of references) {
    const result = await run(reference);
    if (!result) return "unknown";

    const { effect } = compareVariant(reference, result);
    if (effect !== "same") return effect;
    // An aimed check can fail although all of its tests pass, as it does for a coverage threshold.
    if (reference.check.role !== "watched" && !isMet(reference.check, result)) return "different";
  }
  return "same";
}

/** A test that passes with and without the whole change tells little, so this runs the changed and the fixed tests. */
async function narrowToTellingTests(
  candidate: Candidate,
  references: Reference[],
  runner: ProbeRunner,
  ports: CheckPorts,
): Promise<Reference[]> {
  const narrowed: Reference[] = [];
  for (const reference of references.filter(({ check }) => check.kind === "test")) {
    const { tests, findings } = await ports.check(reference.check, candidate.spec.start);
    const failing = [...filterByStatus(tests, "fail"), ...findings].flatMap(({ file }) => file ?? []);
    const files = await readTestFiles(candidate, [...failing, ...candidate.changes.map(({ path }) => path)]);
    const quick = files.length > 0 && (await runner.narrow(reference, files));
    if (quick) narrowed.push(quick);
  }
  return narrowed;
}
