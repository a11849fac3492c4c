import { availableParallelism } from "node:os";
import { formatCount } from "../../../../base/units.ts";
import { compareRuns } from "../../../../checks/compare.ts";
import { isSourceFile } from "../../../../checks/file-kinds.ts";
import type { CheckPorts } from "../../../ports.ts";
import { asksOnlyForTests, asksToAddTests } from "../../guard/goal-intent.ts";
import { getFileChanges } from "../../regressions.ts";
import type { Candidate, Judgement } from "../../validator.ts";
import type { Hunk } from "../hunks.ts";
import type { ProbeRunner } from "../runner.ts";
import { mixTrees, readTestFiles } from "../test-trees.ts";
import { countAssertions } from "./assertions.ts";
import { confirmCatch, type Experiment, type FaultOutcome, measureCoverage, tryFault } from "./experiment.ts";
import { INTERPRETED } from "./operators.ts";
import { type Fault, rankFaults } from "./rank.ts";
import { readSources } from "./sources.ts";

/** More catches would only take time. */
const ENOUGH_CATCHES = 3;
const MAX_TRIALS_AFTER_CATCH = 4;
/** If time runs out after fewer faults than this, catching none says too little about the tests to reject them. */
const MIN_FAULTS_TO_REJECT = 10;
const MAX_CONCURRENCY = 4;
const MAX_FAULTS_SHOWN = 10;

type Trial = { fault: Fault; outcome: FaultOutcome };

/**
 * For a change that adds tests to existing code: plants faults in that code, and looks for those that the new tests
 * catch and the old tests miss. `hunks` are those that change what runs.
 */
export async function judgeNewTests(
  candidate: Candidate,
  hunks: Hunk[],
  runner: ProbeRunner,
  ports: CheckPorts,
): Promise<Judgement> {
  const { spec, work } = candidate;
  const experiment = await prepareExperiment(candidate, hunks, runner, ports);
  if (!experiment) return {};

  const { command, network, env } = experiment.oldTests.check;
  if (network || env.length)
    return {
      notChecked: [`No faults were planted, because \`${command}\` can reach services that faulty code could harm.`],
    };

  const paths = [...new Set(hunks.filter(({ isTest }) => isTest).map(({ file }) => file.path))];
  const sources = await readSources(candidate.workspaceConfig, work.tree, spec.text, {
    paths,
    text: experiment.addedText,
  });
  // Only bubblewrap keeps the ports and files of two runs apart. A compiler already uses every core.
  const isInterpreted = sources.every(({ grammar }) => INTERPRETED.test(grammar));
  const isIsolated = candidate.workspaceConfig.sandbox.kind === "bubblewrap";
  const concurrency = isInterpreted && isIsolated ? availableParallelism() : 1;

  const coverage = await measureCoverage(experiment, sources, concurrency);
  const faults = rankFaults(sources, coverage, { goal: spec.text, tests: experiment.addedText });
  const trials = await search(experiment, faults, concurrency);
  return toJudgement(trials, {
    available: faults.length,
    isWholeGoal: asksOnlyForTests(spec.text) && !changesCode(hunks),
    onlyExtends: !experiment.addedNames.length && countAssertions(experiment.addedText) > 0,
  });
}

/** A crash counts only if some fault fails an assertion too, since a test without assertions can also crash. */
function listCaught(trials: Trial[]): Fault[] {
  const having = (outcome: FaultOutcome) => trials.filter((trial) => trial.outcome === outcome);
  const asserts = trials.some(({ outcome }) => ["caught", "shared", "undecided"].includes(outcome));
  return asserts ? [...having("caught"), ...having("crashed")].map(({ fault }) => fault) : [];
}

/** Tries the faults in order, several at once, until enough are caught or the time is up. */
async function search(experiment: Experiment, faults: Fault[], concurrency: number): Promise<Trial[]> {
  const trials: Trial[] = [];
  const remaining = faults.values();
  const isEnough = () =>
    listCaught(trials).length >= ENOUGH_CATCHES || listCaught(trials.slice(0, -MAX_TRIALS_AFTER_CATCH)).length > 0;
  let isOver = false;

  async function tryRemaining(): Promise<void> {
    for (const fault of remaining) {
      // One crash is enough, so further ones do not need a run of the old tests.
      const hasCrash = trials.some(({ outcome }) => outcome === "crashed");
      let outcome = isOver ? undefined : await tryFault(experiment, fault, { ignoresCrash: hasCrash });
      if ((outcome === "caught" || outcome === "crashed") && !trials.some((trial) => trial.outcome === outcome)) {
        const isConfirmed = await confirmCatch(experiment, fault);
        if (!isConfirmed) outcome = isConfirmed === false ? "survived" : undefined;
      }
      if (!outcome || isEnough()) return;
      trials.push({ fault, outcome });
      if (isEnough() || outcome === "undecided") return;
    }
  }
  // After an error, the runs under way must end before their workspaces are removed.
  const lanes = Array.from({ length: Math.min(concurrency, MAX_CONCURRENCY) }, () =>
    tryRemaining().finally(() => {
      isOver = true;
    }),
  );
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
  return trials.sort((a, b) => faults.indexOf(a.fault) - faults.indexOf(b.fault));
}

const changesCode = (hunks: Hunk[]) => hunks.some(({ isTest, file }) => !isTest && isSourceFile(file.path));

/** Returns undefined if adding tests is not what this change is about. */
async function prepareExperiment(
  candidate: Candidate,
  hunks: Hunk[],
  runner: ProbeRunner,
  ports: CheckPorts,
): Promise<Experiment | undefined> {
  const { spec, work, found, workspaceConfig } = candidate;
  const { repository } = workspaceConfig;
  const testHunks = hunks.filter(({ isTest }) => isTest);
  // A test that fails without the change has already shown that it can fail.
  if (!testHunks.length || found.failingBefore.length) return undefined;

  const files = await getFileChanges(candidate);
  const suites = [];
  for (const reference of runner.references.filter(({ check }) => check.kind === "test")) {
    const before = await ports.check(reference.check, spec.start);
    suites.push({ reference, before, ...compareRuns(before, reference.result, files) });
  }
  const suite =
    suites.find(({ added }) => added.length) ??
    suites.find(({ reference }) => reference.result.tests.some(({ file }) => files.changed.has(file ?? ""))) ??
    suites[0];
  if (!suite) return undefined;

  const hasCodeChange = changesCode(hunks);
  const onlyAddsTests = !hasCodeChange && suite.added.length > 0 && !suite.vanished.length && suite.before.passed;
  const addedText = testHunks.map(({ lines, file }) => lines?.added.join("") ?? file.texts?.after ?? "").join("\n");
  const removedText = testHunks.flatMap(({ lines }) => lines?.removed ?? []).join("");
  const addsAnything =
    suite.added.length > 0 || !removedText || countAssertions(addedText) > countAssertions(removedText);
  const isAsked = asksToAddTests(spec.text) && addsAnything && !(hasCodeChange && found.proof.length);
  if (!onlyAddsTests && !isAsked) return undefined;

  const { reference } = suite;
  const withOldTests = await mixTrees(repository, { code: work.tree, tests: spec.start });
  const result = hasCodeChange ? await runner.run(reference, withOldTests, { phase: "fault" }) : suite.before;
  if (!result) return undefined;

  const testFiles = (await readTestFiles(candidate, [...files.changed])).map((file) => {
    const only = suite.added.filter((test) => test.file === file.path).map(({ name }) => name);
    return only.length ? { ...file, only } : file;
  });
  const narrowed = await runner.narrow(reference, testFiles);
  // A narrowed run can lack some added tests, such as those that another file inherits.
  const names = suite.added.map(({ name }) => name);
  const narrowedNames = names.filter((name) => narrowed?.result.tests.some((test) => test.name === name));
  const isNarrowed = narrowed && (narrowedNames.length > 0 || !names.length);
  // The first run of a goal often fills a build cache, so its time says little about the next.
  const durationMs = Math.min(result.durationMs, reference.result.durationMs);
  return {
    repository,
    runner,
    trees: { withNewTests: work.tree, withOldTests },
    newTests: isNarrowed ? narrowed : reference,
    oldTests: { check: reference.check, result: { ...result, durationMs } },
    addedNames: isNarrowed ? narrowedNames : names,
    oldTestsQueue: Promise.resolve(),
    addedText,
  };
}

interface SearchContext {
  available: number;
  /** The goal asks for tests and nothing else changed. Otherwise the reviewer has to confirm the proof. */
  isWholeGoal: boolean;
  /** Assertions were added to old tests, so a search that was cut short may have missed that they can fail. */
  onlyExtends: boolean;
}

function toJudgement(trials: Trial[], { available, isWholeGoal, onlyExtends }: SearchContext): Judgement {
  const having = (outcome: FaultOutcome) =>
    trials.filter((trial) => trial.outcome === outcome).map(({ fault }) => fault);
  const [caught, survived, known] = [listCaught(trials), having("survived"), [...having("shared"), ...having("known")]];
  const planted = trials.length - having("skipped").length;
  const facts = {
    faults: { available, planted, caught: caught.length, known: known.length, survived: survived.length },
  };
  const tried = formatCount(planted, "planted fault");

  if (caught[0]) {
    const text = `Of ${tried}, the new tests catch ${caught.length} that the old tests miss, such as ${caught[0].description}.`;
    return isWholeGoal ? { facts, proof: [text] } : { facts, unconfirmed: [text] };
  }
  if (having("crashed").length)
    return { facts, concerns: [`Of ${tried}, the new tests noticed some by crashing, but none by an assertion.`] };
  if (!available || (trials.length === available && !planted))
    return { notChecked: ["No fault could be planted in the code, so the new tests may be unable to fail."] };
  if (having("undecided").length || (trials.length < available && having("shared").length)) {
    const gap = `The new tests can fail, but \`probeBudget\` ran out after ${tried}, before one was found that only they catch.`;
    return { facts, notChecked: [gap] };
  }
  if (trials.length < available && (planted < MIN_FAULTS_TO_REJECT || onlyExtends))
    return {
      facts,
      notChecked: [`\`probeBudget\` ran out after ${tried}, so the new tests may be unable to fail.`],
    };

  const named = survived.filter(({ isInNamedFunction }) => isInNamedFunction);
  const missed = (named.length ? named : survived).slice(0, MAX_FAULTS_SHOWN).map((fault) => `- ${fault.description}`);
  const feedback = [
    ...(missed.length ? ["The new tests still pass with each of these faults:", ...missed] : []),
    ...(known.length ? [`The old tests already catch ${formatCount(known.length, "other fault")}.`] : []),
    "Assert on behaviour that the goal asks about, and that no existing test checks.",
  ].join("\n");
  return {
    rejected: { why: `the code was given ${tried}, and the new tests catch none that the old tests miss`, feedback },
  };
}
