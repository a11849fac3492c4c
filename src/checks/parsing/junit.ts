import { posix } from "node:path";
import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { groupBy } from "../../base/group-by.ts";
import type { CheckReport, Finding, TestResult } from "../check.ts";
import type { ToolRun } from "../ecosystem.ts";
import { extractErrorLine, shortenFailure } from "./messages.ts";

export interface JunitCase {
  className: string;
  name: string;
  /** The names of the `<testsuite>` elements around it, from the outermost. */
  suites: string[];
  /** From its own `file` attribute or its suite's. Most runners write neither. */
  file?: string;
  isSkipped: boolean;
  /** From its first `<failure>` or `<error>` element. */
  failure?: { message: string; details: string };
}

/** Runners copy a test's output into the report, with control characters that XML forbids. */
const FORBIDDEN_CHARACTER = /[^\P{Cc}\t\n\r]|&#(x0*(1?[0-8bcef]|1[9ad])|0*([0-8]|1[124-9]|2\d|3[01]));/giu;
/** GoogleTest and CTest mark a test that did not run with an attribute. */
const NOT_RUN = /^(notrun|disabled|skipped)$/;

/** The test cases in a JUnit XML report. Undefined for text that is not well-formed XML, or is another kind of XML. */
export function readJunit(xml: string): JunitCase[] | undefined {
  try {
    const { root } = parseXml(xml.replace(FORBIDDEN_CHARACTER, "").trimStart());
    return root && /^testsuites?$/.test(root.name) ? findCases(root, []) : undefined;
  } catch {
    return undefined;
  }
}

function findCases(element: XmlElement, suites: XmlElement[]): JunitCase[] {
  const children = element.children.filter((child) => child instanceof XmlElement);
  if (element.name !== "testcase") {
    const around = element.name === "testsuite" ? [...suites, element] : suites;
    return children.flatMap((child) => findCases(child, around));
  }

  const { classname = "", name = "", status = "" } = element.attributes;
  const failure = children.find((child) => child.name === "failure" || child.name === "error");
  return [
    {
      className: classname,
      name,
      suites: suites.flatMap(({ attributes }) => attributes.name || []),
      file: [...suites, element].findLast(({ attributes }) => attributes.file)?.attributes.file,
      isSkipped: children.some((child) => child.name === "skipped") || NOT_RUN.test(status),
      failure: failure && { message: failure.attributes.message ?? "", details: failure.text },
    },
  ];
}

/** Reads the JUnit XML reports of one run, from any runner. A report that is cut off means that the run stopped early. */
export function readJunitReports(texts: string[], { paths }: Pick<ToolRun, "paths">): CheckReport {
  const reports = texts.map(readJunit);
  const locate = createFileLocator(paths);
  const cases = reports.flatMap((each) => each ?? []);
  const tests = cases.filter((each) => !isSuiteError(each)).map((each) => toTestResult(each, locate(each)));
  const findings = cases.filter(isSuiteError).map((each): Finding => {
    const { name, file, message = "" } = toTestResult(each, locate(each));
    return { file, line: null, code: "suite", message: `${name}: ${extractErrorLine(message)}` };
  });

  const stoppedEarly = reports.includes(undefined) || findings.length > 0;
  const ranNone = texts.length > 0 && !stoppedEarly && tests.every(({ status }) => status === "skip");
  return { findings, tests, empty: ranNone, stoppedEarly };
}

/** Runners report a file or a class that could not be set up as a failing test, which is gone once it is fixed. */
const isSuiteError = ({ name, className, failure }: JunitCase) =>
  failure !== undefined &&
  (/^(initializationError|Test suite failed to run|[\w./-]+\.[cm]?[jt]sx?|)$/.test(name) ||
    failure.message === "collection failure" ||
    (name === className && /^\w+(\.\w+)+\.[A-Z]\w*Tests?$/.test(name)));

function toTestResult(
  { className, name: title, suites, isSkipped, failure }: JunitCase,
  file: string | null,
): TestResult {
  // Node's runner gives every test the class name "test".
  const groups = className && className !== "test" ? [className] : suites;
  const isNew = (group: string) => group !== file && group !== title && !title.startsWith(`${group} `);
  const name = [...groups.filter(isNew), title].join(" > ");
  if (!failure) return { name, file, status: isSkipped ? "skip" : "pass" };

  const { message, details } = failure;
  const text = details.includes(message) ? details : `${message}\n${details}`;
  return { name, file, status: "fail", message: shortenFailure(text) };
}

/** Finds a test's file from a path in the report, or from a class name such as `com.example.SumTest$Nested`. */
function createFileLocator(paths: string[]): (test: JunitCase) => string | null {
  const byStem = groupBy(paths, (path) => posix.parse(path).name);

  function findOnly(stem: string, matches: (path: string) => boolean): string | undefined {
    const [only, another] = byStem.get(stem)?.filter(matches) ?? [];
    return another ? undefined : only;
  }
  function findByPath(given: string): string | undefined {
    const [wanted, { name }] = [posix.normalize(given), posix.parse(given)];
    return findOnly(name, (path) => path === wanted) ?? findOnly(name, (path) => path.endsWith(`/${wanted}`));
  }
  function findByClass(className: string): string | undefined {
    const parts = className.replace(/\$.*/, "").split(/[.\\]/);
    const isItsFile = (path: string) => `/${path.replace(/\.\w+$/, "")}`.endsWith(`/${parts.join("/")}`);
    return parts.length > 1 || /Tests?$/.test(className) ? findOnly(parts.at(-1) ?? "", isItsFile) : undefined;
  }

  return ({ file, className, suites }) =>
    [file ?? "", className, ...suites].map(findByPath).find(Boolean) ?? findByClass(className) ?? null;
}
