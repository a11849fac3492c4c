import type TypeScript from "typescript";
import type { FixContext } from "./fix.ts";

/** Detects the file's line endings, quotes and semicolons. If it has no example, the project's other files decide. */
export function detectStyle({ ts, project, source }: FixContext) {
  const others = project.program().getSourceFiles();
  const examples = [source, ...others.filter((file) => !file.isDeclarationFile)];

  function firstText(matches: (node: TypeScript.Node) => boolean): string | undefined {
    const search = (node: TypeScript.Node): string | undefined =>
      matches(node) ? node.getText() : node.forEachChild(search);

    for (const example of examples) {
      const text = search(example);
      if (text) return text;
    }
    return undefined;
  }

  const mayEndInSemicolon = [
    ts.isImportDeclaration,
    ts.isVariableStatement,
    ts.isExpressionStatement,
    ts.isReturnStatement,
  ];
  const statement = firstText((node) => mayEndInSemicolon.some((matches) => matches(node))) ?? ";";
  const string = firstText((node) => ts.isStringLiteral(node) && !ts.isJsxAttribute(node.parent)) ?? '"';

  return {
    newline: /\r?\n/.exec(source.text)?.[0] ?? "\n",
    quote: string.charAt(0),
    semicolon: statement.endsWith(";") ? ";" : "",
  };
}
