import type { Finding } from "../../../checks/check.ts";
import type { CheckInputs } from "./check-inputs.ts";
import type { Outline } from "./syntax/outline.ts";

export interface FileChange {
  path: string;
  /** Differs from `path` for a file that was moved. */
  oldPath: string;
  /** Null where the file does not exist. */
  before: string | null;
  after: string | null;
  /** The path is a symbolic link after the change. */
  isLink?: boolean;
}

/** A finding that a check which the goal aims at reported before any work. */
export interface BaselineFinding extends Finding {
  /** What reported it: a compiler or type checker, a linter, or something that runs the code. */
  source: "compiler" | "linter" | "run";
}

/** Everything that the guard needs besides the changed files. */
export interface GuardInput {
  /** Everything that the user wrote: the goal, their notes and their answers. */
  goalText: string;
  allowEdit: string[];
  /** The goal is to make a check pass, so it may not change that check. */
  isAimed: boolean;
  /** The reviewer will read the change and its concerns. */
  isReviewed: boolean;
  /** The aimed checks also pass on the result with the edited tests put back as they were. */
  oldTestsPass?: boolean;
  problems: BaselineFinding[];
  /** The texts of the files whose tests failed in an aimed check. */
  failingTests: string[];
  /** The files in which an aimed check reported tests, even if their names do not look like tests. */
  testFiles: string[];
  /** The baseline output of the aimed checks that run code. */
  output: string;
  /** The files of the starting tree. */
  paths: string[];
  checkInputs: CheckInputs;
}

/** A changed file in a language that the guard can parse. A version that does not exist has an empty outline. */
export interface ParsedChange extends FileChange {
  isTestFile: boolean;
  old: Outline;
  now: Outline;
  problems: (BaselineFinding & { line: number })[];
}
