import { measureCoverage } from "./coverage.ts";
import type { Validator } from "./validator.ts";

/** Rejects a result whose evidence is weaker than `--require` asks for. */
export const requiredEvidenceValidator: Validator = {
  name: "evidence",

  async judge({ spec, work, found }, ports) {
    const level = spec.request.require;
    if (!level || found.proof.length) return {};
    if (level === "proven" && spec.request.skipReview && found.failingBefore.length + found.unconfirmed.length)
      return {
        rejected: {
          why: "--require asks for proof, and with --no-review nobody confirms that the new tests test the goal",
        },
      };
    if (level === "proven") {
      const feedback = "Add a test of what the goal asks for, which fails without your change and passes with it.";
      return { rejected: { why: "nothing proves the goal, and --require asks for proof", feedback } };
    }

    const { coveredBy, gaps } = await measureCoverage(
      { checks: spec.checks, start: spec.start, tree: work.tree },
      ports,
    );
    if (coveredBy.length) return {};
    return {
      rejected: {
        why: "no check could judge the change, and --require asks for one",
        feedback: [...gaps, "Add a test."].join("\n"),
      },
    };
  },
};
