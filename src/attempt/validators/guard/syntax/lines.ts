import type { SyntaxNode } from "../../../../checks/syntax/node.ts";

const MAX_LINE_LENGTH = 300;

/** Looks up a file's lines. Line numbers start at 1. */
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

  /**
   * The normalised code of this line. For a line with only a comment or an attribute, the code of the next line that
   * has any.
   */
  codeFrom(line: number): string {
    for (let index = line - 1; index < this.code.length; index++) {
      const code = this.code[index] ?? "";
      if (code && !/^(#\[.*\]|\{\})$/.test(code)) return code;
    }
    return "";
  }
}

/** Removes comments but keeps their line breaks, so that line numbers stay the same. */
function withoutComments(source: string, comments: SyntaxNode[]): string {
  let code = "";
  let copied = 0;
  for (const { start, end, text } of comments) {
    code += source.slice(copied, start) + text.replace(/[^\n]/g, "");
    copied = end;
  }
  return code + source.slice(copied);
}

/** Removes the differences that a formatter makes: spaces, semicolons and the kind of quotes. */
const normaliseLine = (line: string) =>
  line
    .replace(/[\s;]+/g, "")
    .replace(/['`]/g, '"')
    .slice(0, MAX_LINE_LENGTH);
