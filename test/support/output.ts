import { expect } from "vitest";

/** Each row is `[args, exit code, text or pattern]`. Runs the commands in order, and checks their codes and output. */
export async function expectOutputs(project, rows) {
  for (const [args, code, words] of rows) {
    const result = await project.raw(args);
    const holdsWords = words instanceof RegExp ? expect.stringMatching(words) : expect.stringContaining(words);
    expect.soft([result.code, result.err + result.out], `goal ${args.join(" ")}`).toEqual([code, holdsWords]);
  }
}
