import { expect } from "vitest";

/** Runs each command in turn without --json. Its exit code must be as given, and what it prints must hold the words. */
export async function expectOutputs(project, rows) {
  for (const [args, code, words] of rows) {
    const result = await project.raw(args);
    const holdsWords = words instanceof RegExp ? expect.stringMatching(words) : expect.stringContaining(words);
    expect.soft([result.code, result.err + result.out], `goal ${args.join(" ")}`).toEqual([code, holdsWords]);
  }
}
