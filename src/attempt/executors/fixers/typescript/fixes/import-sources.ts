import { dirname } from "node:path";
import type TypeScript from "typescript";
import { groupBy } from "../../../../../base/group-by.ts";
import type { CompilerError } from "../project.ts";
import { type FixContext, findNodeAt, getServiceFixes, toTextEdits } from "./fix.ts";
import { wouldReferToItself } from "./omissions.ts";

/** An unknown name that at least one module exports. */
export interface ImportableName {
  name: string;
  errors: CompilerError[];
  /** Absent if it is unclear which module was meant, or whether an import was meant at all. */
  importSource?: ImportSource;
}

export interface ImportSource {
  specifier: string;
  isDefault: boolean;
  /** The original declaration's symbol, after following re-exports. */
  symbol?: TypeScript.Symbol;
  file?: TypeScript.SourceFile;
}

const UNKNOWN_NAME = [2304, 2503, 2552, 2662, 2663, 2833, 18004];
const ALSO_A_MEMBER = [2662, 2663];
const TEST_FILE = /\.(test|spec)\.[cm]?tsx?$|\/__(tests|mocks)__\//;

/** Finds modules that export the unknown names. Only packages in package.json are offered, so none is missing. */
export function findImportableNames(context: FixContext, errors: CompilerError[]): ImportableName[] {
  const unknown = errors.filter((error) => UNKNOWN_NAME.includes(error.code));

  return [...groupBy(unknown, (error) => findNodeAt(context, error).getText())].flatMap(([name, uses]) => {
    const actions = uses[0] ? getServiceFixes(context, uses[0], ["import"]) : [];
    const sources = actions.flatMap((action) => readImportSource(context, name, action) ?? []);
    if (sources.length === 0) return [];

    const isUnambiguous = new Set(sources.map((offer) => offer.symbol ?? offer.specifier)).size === 1;
    const isCertain = isUnambiguous && !uses.some((error) => mayLackThis(context, error));
    const plausible = isCertain ? sources.filter((offer) => isPlausible(context, name, offer)) : [];

    return { name, errors: uses, importSource: plausible.find(isDirect) ?? plausible[0] };
  });
}

/** Whether the module declares the name itself. An import through an index file can create an import cycle. */
function isDirect({ specifier, symbol, file }: ImportSource): boolean {
  if (!file) return specifier.startsWith("node:");
  return !isLibrary(file) && symbol?.declarations?.[0]?.getSourceFile() === file;
}

function isLibrary(file: TypeScript.SourceFile): boolean {
  return file.fileName.includes("/node_modules/");
}

function mayLackThis(context: FixContext, error: CompilerError): boolean {
  return ALSO_A_MEMBER.includes(error.code) && !wouldReferToItself(context, findNodeAt(context, error));
}

function readImportSource(
  context: FixContext,
  name: string,
  action: TypeScript.CodeFixAction,
): ImportSource | undefined {
  const { ts, project, source, checker } = context;
  const specifier = /from ["'](.+)["']$/.exec(action.description)?.[1];
  if (!specifier) return undefined;

  const program = project.program();
  const options = program.getCompilerOptions();
  const mode = source.impliedNodeFormat;
  const resolved = ts.resolveModuleName(specifier, source.fileName, options, ts.sys, undefined, undefined, mode);
  const file = resolved.resolvedModule && program.getSourceFile(resolved.resolvedModule.resolvedFileName);
  const module = file
    ? checker.getSymbolAtLocation(file)
    : checker.getAmbientModules().find((ambient) => ambient.name === `"${specifier}"`);

  const named = module && checker.tryGetMemberInModuleExports(name, module);
  const exported = named ?? (module && checker.tryGetMemberInModuleExports("default", module));
  const symbol = exported && exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;

  const written = toTextEdits(action)[0]?.text ?? "";
  const isDefault = !named && (exported !== undefined || /import (type )?[\w$]+ from/.test(written));

  return { specifier, isDefault, symbol, file };
}

function isPlausible(context: FixContext, name: string, { specifier, file }: ImportSource): boolean {
  const { ts, source } = context;

  // Libraries export almost every plain word. An undefined `title` is unlikely to mean the one in node:process.
  if (!file || isLibrary(file)) {
    return !/^[a-z]+$/.test(name) || isImportedElsewhere(context, name, specifier);
  }

  if (TEST_FILE.test(file.fileName) && !TEST_FILE.test(source.fileName)) return false;

  // A relative import from another package compiles, but breaks once the package is published.
  const findPackageJson = (path: string) => ts.findConfigFile(dirname(path), ts.sys.fileExists, "package.json");
  return !specifier.startsWith(".") || findPackageJson(file.fileName) === findPackageJson(source.fileName);
}

function isImportedElsewhere({ ts, project }: FixContext, name: string, specifier: string): boolean {
  const files = project.program().getSourceFiles();

  return files
    .filter((file) => !file.isDeclarationFile)
    .flatMap((file) => file.statements.filter(ts.isImportDeclaration))
    .filter(({ moduleSpecifier }) => moduleSpecifier.getText().slice(1, -1) === specifier)
    .some(({ importClause }) => importClause?.getText().split(/\W+/).includes(name));
}
