import { parseXml, XmlElement } from "@rgrove/parse-xml";

export interface JunitCase {
  className: string;
  name: string;
  isSkipped: boolean;
  /** From its first `<failure>` or `<error>` element. */
  failure?: { message: string; details: string };
}

/** The test cases in a JUnit XML report. Undefined for text that is not well-formed XML. */
export function readJunit(xml: string): JunitCase[] | undefined {
  try {
    return childElements(parseXml(xml)).flatMap(findCases);
  } catch {
    return undefined;
  }
}

const childElements = ({ children }: { children: unknown[] }) =>
  children.filter((child) => child instanceof XmlElement);

function findCases(element: XmlElement): JunitCase[] {
  const children = childElements(element);
  if (element.name !== "testcase") return children.flatMap(findCases);

  const failure = children.find(({ name }) => name === "failure" || name === "error");
  return [
    {
      className: element.attributes.classname ?? "",
      name: element.attributes.name ?? "",
      isSkipped: children.some(({ name }) => name === "skipped"),
      failure: failure && { message: failure.attributes.message ?? "", details: failure.text },
    },
  ];
}
