import { createRequire } from "node:module";
import type TypeScript from "typescript";
import type { ProjectFiles } from "../../ecosystem.ts";
import { fingerprintSyntax, parseWithoutErrors } from "../../syntax/fingerprint.ts";
import type { LanguageSyntax } from "../../syntax/language.ts";

const DIRECTIVE = /@jsx|[@#]__[A-Z_]+__|\bwebpack[A-Z]|@vite|-environment\b|sourceMappingURL/;
const TYPESCRIPT_FILE = /\.([cm]?ts|tsx)$/;
/** With these options an import that looks unused may stay, or the code is run by Node, which keeps every import. */
const KEEPS_IMPORTS =
  "verbatimModuleSyntax|preserveValueImports|importsNotUsedAsValues|jsxFactory|erasableSyntaxOnly|allowImportingTsExtensions";
/** A base config whose options are unknown, because it is in a package or `TSCONFIG` does not match its name. */
const UNREAD_BASE = /"extends"\s*:\s*(\[(\s*"[^"]*"\s*,)*\s*)?"(?!\.[^"]*\/tsconfig[^/"]*")/;
const TSCONFIG = /(^|\/)tsconfig[^/]*\.json$/;

/** TypeScript is compared by the JavaScript that its compiler emits. */
export const describeRunningCode: LanguageSyntax["describeRunningCode"] = async (path, text, project) => {
  if (/\.(vue|svelte)$/.test(path)) return undefined;

  const code: Emitted | undefined = TYPESCRIPT_FILE.test(path)
    ? emit(path, text, await readCompilerSettings(project))
    : { script: text };
  const root = code && (await parseWithoutErrors("javascript", code.script));
  if (!root) return undefined;

  // The compiler writes `export {}` for a module that holds only types.
  const hasCode = root.namedChildren.some((statement) => !/^export \{\};?$/.test(statement.text));
  const parts = hasCode ? fingerprintSyntax(root, { directive: DIRECTIVE, isScript: true, isErased }) : [];
  // A module runs in strict mode and has its own scope, even if the import that made it one is erased.
  return [...parts, ...(code.inlined ?? []), ...(hasCode && code.isModule ? ["module"] : [])];
};

const isErased = ({ type }: { type: string }) => type === ";";

const settingsByProject = new WeakMap<object, Promise<string>>();

/** The text of every tsconfig. An option in any of them is assumed to apply to all files, which is the safe side. */
function readCompilerSettings(project: Pick<ProjectFiles, "paths" | "read">): Promise<string> {
  const files = project.paths.filter((path) => TSCONFIG.test(path));
  const settings = settingsByProject.get(project) ?? Promise.all(files.map(project.read)).then(String);
  settingsByProject.set(project, settings);
  return settings;
}

interface Emitted {
  script: string;
  /** The declarations that may emit nothing here, but can change what other files compile to. */
  inlined?: string[];
  isModule?: boolean;
}

function emit(path: string, text: string, settings: string): Emitted | undefined {
  const ts: typeof TypeScript = createRequire(import.meta.url)("typescript");
  const isOn = (options: string) => new RegExp(`"(${options})"\\s*:\\s*(true|"(?!remove))`).test(settings);
  const hasMetadata = isOn("emitDecoratorMetadata") || UNREAD_BASE.test(settings);
  const inlined: string[] = [];
  let isModule = false;

  const findInlined = (node: TypeScript.Node): void => {
    if (ts.isEnumDeclaration(node) || (hasMetadata && ts.isTypeAliasDeclaration(node))) inlined.push(node.getText());
    else ts.forEachChild(node, findInlined);
  };
  const { outputText, diagnostics } = ts.transpileModule(text, {
    // The compiler refuses to emit a `.d.ts` file.
    fileName: path.endsWith("x") ? "file.tsx" : "file.ts",
    reportDiagnostics: true,
    compilerOptions: {
      target: ts.ScriptTarget.ESNext,
      module: ts.ModuleKind.Preserve,
      jsx: ts.JsxEmit.Preserve,
      verbatimModuleSyntax: isOn(KEEPS_IMPORTS) || UNREAD_BASE.test(settings),
      experimentalDecorators: true,
      emitDecoratorMetadata: true,
    },
    transformers: {
      before: [
        () => (file) => {
          findInlined(file);
          isModule = ts.isExternalModule(file);
          return file;
        },
      ],
    },
  });
  return diagnostics?.length ? undefined : { script: outputText, inlined, isModule };
}
