import type { Finding, TestResult } from "../../check.ts";
import type { ToolReader } from "../../ecosystem.ts";
import { createPathResolver } from "../../folders.ts";
import { extractErrorLine, shortenFailure } from "../../parsing/messages.ts";
import { programPattern } from "../../parsing/shell.ts";

const BUN_TEST = programPattern("bun test");
const FILE = /^(\S.*\.[cm]?[jt]sx?):$/;
const BEFORE_FILE = /^(?=\S.*\.[cm]?[jt]sx?:$)/m;
const RESULT = /^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$/;
const UNHANDLED = /^# Unhandled error between tests\n-+\n([\s\S]*?)^-+$/gm;
/** After a long run, Bun lists the failed and skipped tests again. */
const RECAP = /^\d+ tests? (?:failed|skipped|todo):\n(?:\(.*\n| .*\n)*/gm;

/** Reads the text, which names every test when the output is not a terminal. */
export const bunTest: ToolReader = {
  pattern: BUN_TEST,
  kind: "test",

  read(run) {
    const resolvePath = createPathResolver(run, BUN_TEST);
    const [tests, findings]: [TestResult[], Finding[]] = [[], []];

    for (const section of run.output.replace(RECAP, "").split(BEFORE_FILE)) {
      const [heading = "", ...lines] = section.split("\n");
      const path = FILE.exec(heading)?.[1];
      const file = path ? resolvePath(path) : null;
      for (const [, error = ""] of section.matchAll(UNHANDLED))
        findings.push({ file, line: null, code: "suite", message: extractErrorLine(fromError(error)) });

      let start = 0;
      for (const [index, line] of lines.entries()) {
        const [, verdict, name = ""] = RESULT.exec(line) ?? [];
        if (!verdict) continue;

        const message = shortenFailure(fromError(lines.slice(start, index).join("\n")));
        if (verdict === "fail") tests.push({ name, file, status: "fail", message });
        else tests.push({ name, file, status: verdict === "pass" ? "pass" : "skip" });
        start = index + 1;
      }
    }

    const foundNone = /^(No tests found|error: 0 test files matching)/m.test(run.output);
    const hasEnded = /^Ran \d+ tests? across/m.test(run.output) && !/^Bailed out/m.test(run.output);
    return {
      findings,
      tests,
      empty: foundNone || (run.exitCode === 0 && !/^ *[1-9]\d* pass$/m.test(run.output)),
      stoppedEarly: !foundNone && (!hasEnded || findings.length > 0),
    };
  },
};

/** Bun quotes the numbered source lines before an error, and those change with any edit. */
const fromError = (text: string) => text.slice(Math.max(0, text.search(/^\w*[eE]rror: /m)));
