// Finds what other Python files do with a module, as far as that gives its annotations and imports a meaning.
import { memoiseByIdentity } from "../../../base/memoise.ts";
import { parseWithoutErrors } from "../../syntax/fingerprint.ts";
import type { ProjectSource } from "../../syntax/language.ts";
import type { SyntaxNode } from "../../syntax/node.ts";

export const READS_ANNOTATIONS = /\b(get_type_hints|get_annotations|__annotations__|getfullargspec)\b|\bsignature\(/;
const HOLDS_VALUES = /^(argument_list|keyword_argument|list|tuple|set|pair)$/;
const IGNORES_ANNOTATIONS = /^(\w+\.)*(isinstance|issubclass|raises|assertRaises|assertIsInstance)\(/;
/** Parsing more files would take too long, so the module's annotations then count as read. */
const MAX_FILES = 300;

export interface OutsideUses {
  readsAnnotations: boolean;
  /** The names that are handed to other code, which may read their annotations. */
  passed: string[];
  /** The names that are imported from the module. */
  imported: string[];
}

/** What one file hands to other code, and what it imports from each module. */
interface FileUses {
  passed: string[];
  imported: { module: string | undefined; name: string }[];
}

// Many versions of one file are compared. They often define the same names, and the same files use them.
const cachesOf = memoiseByIdentity((_: ProjectSource) => ({
  searches: new Map<string, Promise<OutsideUses>>(),
  files: new Map<string, FileUses>(),
}));

export function findOutsideUses(path: string, root: SyntaxNode, project: ProjectSource): Promise<OutsideUses> {
  const definitions = root.walk().filter(({ type }) => /^(function|class)_definition$/.test(type));
  const names = definitions.map((node) => node.textOf("name")).filter((name) => !name.startsWith("__"));

  const { searches } = cachesOf(project);
  const key = [path, ...names].join(" ");
  const uses = searches.get(key) ?? searchForUses(path, names, project);
  searches.set(key, uses);
  return uses;
}

async function searchForUses(path: string, names: string[], project: ProjectSource): Promise<OutsideUses> {
  const parts = path.replace(/(\/__init__)?\.py$/, "").split("/");
  const module = parts.at(-1) ?? "";

  // A package may export the module's names as its own, so an import of any package above the module counts too.
  const importsModule = (text: string) =>
    text.match(/^\s*(from|import) ([^(\n]|\([^)]*\))*/gm)?.some((statement) => {
      const words = statement.split(/\W+/);
      return /^\s*from \.+ /.test(statement) || parts.some((part) => words.includes(part));
    });
  const found = await project.search([module, ...names], ".py");
  const users = found.filter((file) => file.path !== path && importsModule(file.text));

  const { files } = cachesOf(project);
  const uses: FileUses[] = [];
  for (const user of users.slice(0, MAX_FILES)) {
    const known = files.get(user.path) ?? (await readUses(user.text));
    files.set(user.path, known);
    uses.push(known);
  }
  return {
    readsAnnotations: users.length > MAX_FILES || users.some(({ text }) => READS_ANNOTATIONS.test(text)),
    passed: uses.flatMap(({ passed }) => passed),
    imported: uses.flatMap(({ imported }) => imported.filter((each) => each.module === module).map(({ name }) => name)),
  };
}

async function readUses(text: string): Promise<FileUses> {
  const root = await parseWithoutErrors("python", text);
  if (!root) return { passed: [], imported: [] };

  const statements = root.walk().filter(({ type }) => type === "import_from_statement");
  const originals = new Map(statements.flatMap(listImported).map((each) => [nameOf(each), originalName(each)]));
  const importsAll = statements.some(({ text }) => text.endsWith("*"));
  const passed = listPassedValues(root).flatMap((node) => {
    const name = node.textOf("attribute") || originals.get(node.text) || (importsAll && node.text);
    return name && !IGNORES_ANNOTATIONS.test(node.parent?.parent?.text ?? "") ? name : [];
  });
  const imported = statements.flatMap((statement) => {
    const module = statement.textOf("module_name").split(".").at(-1);
    return listImported(statement).map((each) => ({ module, name: originalName(each) }));
  });
  return { passed, imported };
}

export const listPassedValues = (root: SyntaxNode) =>
  root.walk().filter(({ parent }) => HOLDS_VALUES.test(parent?.type ?? ""));

export const listImported = (statement: SyntaxNode) => statement.children.filter(({ field }) => field === "name");
export const nameOf = (imported: SyntaxNode) => imported.textOf("alias") || (imported.text.split(".")[0] ?? "");
const originalName = (imported: SyntaxNode) => imported.textOf("name") || imported.text;
