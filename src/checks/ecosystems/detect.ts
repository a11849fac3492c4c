// Asks every ecosystem for its checks, and chooses where several could check the same code.
import type { CiEvidence, DetectedCheck, Ecosystem, ProjectFiles } from "../ecosystem.ts";
import { parseSteps } from "../parsing/shell.ts";
import { readCiEvidence } from "./ci.ts";
import { ECOSYSTEMS } from "./index.ts";

/** The checks that one ecosystem found in one folder. */
interface Candidate {
  ecosystem: Ecosystem;
  folder: string;
  checks: DetectedCheck[];
  hasTests: boolean;
  isInstalled: boolean;
  isRunInCi: boolean;
}

/** Replaces calls of package scripts and Makefile targets with their text. */
export async function expandCommand(command: string, project: ProjectFiles): Promise<string> {
  let expanded = command;
  // Expands twice, because a Makefile target can run a package script and a script can run a target.
  for (const ecosystem of [...ECOSYSTEMS, ...ECOSYSTEMS])
    expanded = (await ecosystem.expand?.(expanded, project)) ?? expanded;
  return expanded;
}

/** The project's checks, each with the name of its ecosystem. Their names may clash. */
export async function chooseChecks(project: ProjectFiles): Promise<{ ecosystem: string; check: DetectedCheck }[]> {
  const ci = await readCiEvidence(project, (command) => expandCommand(command, project));
  let chosen: Candidate[] = [];

  for (const ecosystem of ECOSYSTEMS) {
    for (const candidate of await findCandidates(ecosystem, project, ci)) {
      const neighbours = chosen.filter(({ folder }) => folder === candidate.folder);
      const rival = neighbours.find((each) => each.ecosystem.name === ecosystem.rival);
      const isSecondary = candidate.folder !== "." || neighbours.some((each) => each !== rival);
      if (ecosystem.ciPattern && isSecondary && !isWorthChecking(candidate, ci)) continue;

      const wins = rival && rank(candidate) > rank(rival);
      if (wins) chosen = chosen.filter((each) => each !== rival);
      if (ecosystem.isFallback) chosen.push(withoutCoveredKinds(candidate, chosen));
      else if (wins || !rival) chosen.push(candidate);
    }
  }
  return chosen.flatMap(({ ecosystem, checks }) => checks.map((check) => ({ ecosystem: ecosystem.name, check })));
}

async function findCandidates(ecosystem: Ecosystem, project: ProjectFiles, ci: CiEvidence): Promise<Candidate[]> {
  const all = await ecosystem.detect(project, ci);
  const firstStep = ({ command }: DetectedCheck) => parseSteps(command)[0];
  const folderOf = (check: DetectedCheck) => firstStep(check)?.folder ?? ".";

  const candidates: Candidate[] = [];
  for (const folder of new Set(all.map(folderOf))) {
    const checks = all.filter((check) => folderOf(check) === folder);
    const tests = checks.filter(({ kind }) => kind === "test");
    const programs = checks.map((check) => firstStep(check)?.words[0] ?? "");
    const isRunInCi = ecosystem.ciPattern
      ? ci.mentions(ecosystem.ciPattern)
      : (await Promise.all(tests.map(({ command }) => ci.runs(command)))).includes(true);
    // The wrappers of Maven and Gradle need only Java.
    const isInstalled = programs.every((program) => project.hasProgram(program.startsWith("./") ? "java" : program));
    candidates.push({ ecosystem, folder, checks, hasTests: tests.length > 0, isInstalled, isRunInCi });
  }
  return candidates;
}

/**
 * Repositories in other languages carry build files for an Android shell, a native add-on or a binding. A check that
 * cannot run stops every goal, so such a build must show that it is in use.
 */
const isWorthChecking = ({ hasTests, isInstalled, isRunInCi }: Candidate, ci: CiEvidence) =>
  hasTests && isInstalled && (isRunInCi || !ci.exists);

/** Having tests counts most, then being what CI runs, then being installed. */
const rank = ({ hasTests, isRunInCi, isInstalled }: Candidate) =>
  4 * Number(hasTests) + 2 * Number(isRunInCi) + Number(isInstalled);

function withoutCoveredKinds(fallback: Candidate, others: Candidate[]): Candidate {
  // The tests of a subfolder do not stand for those that CI runs at the root.
  const hasOwnTests =
    fallback.isRunInCi && !others.some(({ hasTests, folder, isRunInCi }) => hasTests && (folder === "." || isRunInCi));
  const covered = new Set(others.flatMap(({ checks }) => checks.map(({ kind }) => kind)));
  if (hasOwnTests) covered.delete("test");
  return { ...fallback, checks: fallback.checks.filter(({ kind }) => !covered.has(kind)) };
}
