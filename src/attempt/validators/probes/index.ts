import type { Validator } from "../validator.ts";
import { judgeNewTests } from "./faults/index.ts";
import { listHunks } from "./hunks.ts";
import { createProbeRunner } from "./runner.ts";
import { findUnexercised } from "./unexercised.ts";

/**
 * Varies a result that the checks have accepted, to test the checks themselves. It plants faults to see whether new
 * tests catch them, and takes hunks out to see whether any check misses them.
 */
export const probesValidator: Validator = {
  name: "probes",

  async judge(candidate, ports) {
    const running = new Set(candidate.found.facts.hunks?.running.map(({ file, line }) => `${line} ${file}`));
    const hunks = (await listHunks(candidate)).filter(({ file, line }) => running.has(`${line} ${file.path}`));
    const runner = await createProbeRunner(candidate, ports);

    const ofTests = await judgeNewTests(candidate, hunks, runner, ports);
    // A goal with a number usually keeps behaviour, so the tests would pass without every hunk.
    if (ofTests.rejected || candidate.spec.metric) return ofTests;

    const ofHunks = await findUnexercised(candidate, hunks, runner, ports);
    return {
      ...ofTests,
      facts: { ...ofTests.facts, ...ofHunks.facts },
      notChecked: [...(ofTests.notChecked ?? []), ...(ofHunks.notChecked ?? [])],
    };
  },
};
