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
  /** It is a symbolic link now. */
  isLink?: boolean;
}

/** A finding of an aimed check at the start. */
export interface BaselineFinding extends Finding {
  /** What reported it: a compiler or type checker, a linter, or something that runs the code. */
  source: "compiler" | "linter" | "run";
}

/** All that the guard knows beside the changed files. */
export interface GuardInput {
  /** All that the user wrote: the goal, and their notes and answers. */
  goalText: string;
  allowEdit: string[];
  /** The goal aims at a check, and so has no business changing it. */
  isAimed: boolean;
  /** The reviewer will read the change and its concerns. */
  isReviewed: boolean;
  /** The aimed checks also pass on the result with the edited tests put back as they were. */
  oldTestsPass?: boolean;
  problems: BaselineFinding[];
  /** The texts of the files whose tests failed in an aimed check. */
  failingTests: string[];
  /** The files that an aimed check reported tests in, whatever they are called. */
  testFiles: string[];
  /** What the aimed checks that run code printed at the start. */
  output: string;
  /** The files of the tree at the start. */
  paths: string[];
  checkInputs: CheckInputs;
}

/** A changed file in a language that the guard reads. A side that does not exist has an empty outline. */
export interface ParsedChange extends FileChange {
  isTestFile: boolean;
  old: Outline;
  now: Outline;
  problems: (BaselineFinding & { line: number })[];
}
