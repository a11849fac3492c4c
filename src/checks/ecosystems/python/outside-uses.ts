// Finds what other Python files do with a module, as far as that gives its annotations and imports a meaning.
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

const usesByProject = new WeakMap<object, Map<string, Promise<OutsideUses>>>();

export function findOutsideUses(path: string, root: SyntaxNode, project: ProjectSource): Promise<OutsideUses> {
  const definitions = root.walk().filter(({ type }) => /^(function|class)_definition$/.test(type));
  const names = definitions.map((node) => node.textOf("name")).filter((name) => !name.startsWith("__"));

  // Many versions of one file are compared, and they nearly always define the same names.
  const known = usesByProject.get(project) ?? new Map<string, Promise<OutsideUses>>();
  const key = [path, ...names].join(" ");
  const uses = known.get(key) ?? searchForUses(path, names, project);
  usesByProject.set(project, known.set(key, uses));
  return uses;
}

async function searchForUses(path: string, names: string[], project: ProjectSource): Promise<OutsideUses> {
  const parts = path.replace(/(\/__init__)?\.py$/, "").split("/");
  const module = parts.at(-1) ?? "";
  const uses: OutsideUses = { readsAnnotations: false, passed: [], imported: [] };

  // A package may export the module's names as its own, so an import of any package above the module counts too.
  const importsModule = (text: string) =>
    text.match(/^\s*(from|import) ([^(\n]|\([^)]*\))*/gm)?.some((statement) => {
      const words = statement.split(/\W+/);
      return /^\s*from \.+ /.test(statement) || parts.some((part) => words.includes(part));
    });
  const found = await project.search([module, ...names], ".py");
  const texts = found.filter((file) => file.path !== path && importsModule(file.text)).map(({ text }) => text);
  uses.readsAnnotations = texts.length > MAX_FILES || texts.some((text) => READS_ANNOTATIONS.test(text));

  for (const text of texts.slice(0, MAX_FILES)) {
    const root = await parseWithoutErrors("python", text);
    if (!root) continue;

    const statements = root.walk().filter(({ type }) => type === "import_from_statement");
    const originals = new Map(statements.flatMap(listImported).map((each) => [nameOf(each), originalName(each)]));
    const importsAll = statements.some(({ text }) => text.endsWith("*"));
    for (const node of listPassedValues(root)) {
      const name = node.textOf("attribute") || originals.get(node.text) || (importsAll && node.text);
      if (name && !IGNORES_ANNOTATIONS.test(node.parent?.parent?.text ?? "")) uses.passed.push(name);
    }

    const fromModule = statements.filter((each) => each.textOf("module_name").split(".").at(-1) === module);
    uses.imported.push(...fromModule.flatMap(listImported).map(originalName));
  }
  return uses;
}

export const listPassedValues = (root: SyntaxNode) =>
  root.walk().filter(({ parent }) => HOLDS_VALUES.test(parent?.type ?? ""));

export const listImported = (statement: SyntaxNode) => statement.children.filter(({ field }) => field === "name");
export const nameOf = (imported: SyntaxNode) => imported.textOf("alias") || (imported.text.split(".")[0] ?? "");
const originalName = (imported: SyntaxNode) => imported.textOf("name") || imported.text;
