import type { SyntaxNode } from "../../../../checks/syntax/node.ts";

const MAX_LINE_LENGTH = 300;

/** A file's lines, which count from 1. */
export class SourceLines {
  private readonly starts = [0];
  private readonly code: string[];

  constructor(source: string, comments: SyntaxNode[]) {
    for (const { index } of source.matchAll(/\n/g)) this.starts.push(index + 1);

    this.code = withoutComments(source, comments).split("\n").map(normaliseLine);
  }

  at(offset: number): number {
    let [low, high] = [0, this.starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  has(code: string): boolean {
    return this.code.includes(code);
  }

  /** The code on this line, or else on the next that has some, without spaces, comments or attributes. */
  codeFrom(line: number): string {
    for (let index = line - 1; index < this.code.length; index++) {
      const code = this.code[index] ?? "";
      if (code && !/^(#\[.*\]|\{\})$/.test(code)) return code;
    }
    return "";
  }
}

/** All else stays on its line. */
function withoutComments(source: string, comments: SyntaxNode[]): string {
  let code = "";
  let copied = 0;
  for (const { start, end, text } of comments) {
    code += source.slice(copied, start) + text.replace(/[^\n]/g, "");
    copied = end;
  }
  return code + source.slice(copied);
}

/** A line in a form that a formatter does not change. */
const normaliseLine = (line: string) =>
  line
    .replace(/[\s;]+/g, "")
    .replace(/['`]/g, '"')
    .slice(0, MAX_LINE_LENGTH);
