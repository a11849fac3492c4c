// Python keeps annotations at run time. This file erases only those that nothing is likely to read, and that cannot fail
// when they are evaluated.
import { fingerprintSyntax, parseWithoutErrors } from "../../syntax/fingerprint.ts";
import type { LanguageSyntax } from "../../syntax/language.ts";
import type { SyntaxNode } from "../../syntax/node.ts";
import { findOutsideUses, listImported, listPassedValues, nameOf, READS_ANNOTATIONS } from "./outside-uses.ts";

const DIRECTIVE = /^#!|coding[:=]/;
const TYPING_MODULE = /^(typing|collections\.abc)$/;
const TYPE_CHECKING = /^(\w+\.)?TYPE_CHECKING$/;
/** Any other decorator may read annotations, as those of FastAPI, pydantic and `singledispatch` do. */
const PLAIN_DECORATOR =
  /^@(\w+\.)?(staticmethod|classmethod|(cached_)?property|setter|abstractmethod|override|final|(async)?contextmanager|wraps|(lru_)?cache|dataclass|total_ordering)\b/;
const BUILTIN_TYPE =
  /^(int|float|complex|bool|str|bytes|bytearray|list|tuple|dict|set|frozenset|range|slice|type|object|(Base)?Exception)$/;

export const describeRunningCode: LanguageSyntax["describeRunningCode"] = async (path, text, project) => {
  if (path.endsWith(".pyi")) return [];
  const root = await parseWithoutErrors("python", text);
  if (!root) return undefined;

  const typingImports = root.namedChildren.filter(isTypingImport);
  const typingNames = new Set(typingImports.flatMap(listImported).map(nameOf));
  const lazy = root.namedChildren.filter(({ text }) => /^from __future__ import annotations\s*(#.*)?$/.test(text));
  const annotations = root.walk().filter((node) => node.type === "type" && findOwner(node));
  const outside = await findOutsideUses(path, root, project);
  const areAllRead = outside.readsAnnotations || READS_ANNOTATIONS.test(text);
  const erased = new Set(
    areAllRead ? [] : findUnread(annotations, root, outside.passed, lazy.length > 0 ? undefined : typingNames),
  );
  const hasKeptAnnotations = erased.size < annotations.length;

  const isErased = (node: SyntaxNode) =>
    erased.has(node) ||
    typingImports.includes(node) ||
    (!hasKeptAnnotations && lazy.includes(node)) ||
    (isTypeCheckingBlock(node) && typingNames.has(node.textOf("condition").split(".")[0] ?? "")) ||
    // The `:` or `->` before an annotation.
    (/^(:|->)$/.test(node.type) && erased.has(nextSibling(node) ?? node));
  const parts = fingerprintSyntax(withPlainParameters(root, erased), {
    directive: DIRECTIVE,
    isScript: true,
    isErased,
  });

  // An import from `typing` counts only if the remaining code uses its name, or another file imports it from here.
  const used = new Set([...(parts.join(" ").match(/\w+/g) ?? []), ...outside.imported]);
  const imports = typingImports.flatMap((statement) =>
    listImported(statement)
      .filter((each) => used.has(nameOf(each)))
      .map((each) => `${statement.textOf("module_name")}.${each.text}`),
  );
  return [...parts, ...imports.sort()];
};

const nextSibling = (node: SyntaxNode) => node.parent?.children[node.parent.children.indexOf(node) + 1];

function isTypingImport(statement: SyntaxNode): boolean {
  const imported = listImported(statement);
  if (statement.type === "import_from_statement")
    return TYPING_MODULE.test(statement.textOf("module_name")) && imported.length > 0;
  return statement.type === "import_statement" && imported.every((each) => /^typing\b/.test(each.text));
}

const isTypeCheckingBlock = (node: SyntaxNode) =>
  node.type === "if_statement" && TYPE_CHECKING.test(node.textOf("condition")) && !node.child("alternative");

/** The function or assignment that a whole annotation belongs to. */
function findOwner({ parent }: SyntaxNode): SyntaxNode | undefined {
  if (/^typed_(default_)?parameter$/.test(parent?.type ?? "")) return parent?.parent?.parent;
  return /^(function_definition|assignment)$/.test(parent?.type ?? "") ? parent : undefined;
}

/** `typingNames` are the names imported from `typing`. It is undefined if annotations are not evaluated at load. */
function findUnread(
  annotations: SyntaxNode[],
  root: SyntaxNode,
  passedOutside: string[],
  typingNames: Set<string> | undefined,
): SyntaxNode[] {
  const passedHere = listPassedValues(root).map((node) => node.textOf("attribute") || node.text);
  const passedNames = new Set([...passedHere, ...passedOutside]);
  const boundAt = listModuleNames(root);

  return annotations.filter((annotation) => {
    const owner = findOwner(annotation) ?? root;
    const scope = owner.findAncestor(({ type }) => /^(function|class)_definition$/.test(type));
    // A call, as in `Annotated[User, Depends(admin)]`, is only written for something that reads it.
    if (annotation.walk().some(({ type }) => type === "call")) return false;
    const isSafe = !typingNames || canEvaluate(annotation, boundAt, typingNames);

    // A class's annotations define the fields of a dataclass or a model. A local variable's are never evaluated.
    if (owner.type === "assignment")
      return Boolean(owner.child("right")) && (scope ? scope.type === "function_definition" : isSafe);

    const subjects = scope?.type === "class_definition" ? [owner, scope] : [owner];
    return isSafe && !subjects.some((each) => passedNames.has(each.textOf("name")) || hasUnknownDecorator(each));
  });
}

const hasUnknownDecorator = ({ parent }: SyntaxNode) =>
  parent?.children.some(({ type, text }) => type === "decorator" && !PLAIN_DECORATOR.test(text));

/** Maps each name that the module always defines to the offset from which it exists. */
function listModuleNames(root: SyntaxNode): Map<string, number> {
  const entries = root.namedChildren.flatMap((statement) => {
    const inner = statement.child("definition") ?? statement;
    const names = /^import/.test(inner.type)
      ? listImported(inner).map(nameOf)
      : [inner.textOf("name") || (inner.namedChildren[0]?.textOf("left") ?? "")];
    return names.map((name) => [name, statement.end] as const);
  });
  return new Map(entries.reverse());
}

/**
 * A type checker accepts some annotations on which Python fails when it loads the module: a name that is defined later,
 * a private name that only a stub has, a class that is generic only in a stub, and a string in a union.
 */
function canEvaluate(annotation: SyntaxNode, boundAt: Map<string, number>, typingNames: Set<string>): boolean {
  const isStandard = (name = "") => BUILTIN_TYPE.test(name) || typingNames.has(name);

  return annotation.walk().every(({ type, text, field, start, parent }) => {
    if (type === "subscript" || type === "generic_type") return isStandard(/^\w+/.exec(text)?.[0]);
    if (type === "string") return !/^(binary_operator|union_type)$/.test(parent?.type ?? "");
    if (type !== "identifier") return true;
    if (field === "attribute") return !text.startsWith("_");
    return BUILTIN_TYPE.test(text) || (boundAt.get(text) ?? Number.POSITIVE_INFINITY) <= start;
  });
}

/** Gives `a: int` and `a: int = 1` the syntax of `a` and `a = 1`, where the annotation is erased. */
function withPlainParameters(root: SyntaxNode, erased: Set<SyntaxNode>): SyntaxNode {
  for (const { parent: parameter } of erased) {
    if (parameter?.type === "typed_default_parameter") parameter.type = "default_parameter";
    const siblings = parameter?.type === "typed_parameter" ? parameter.parent?.children : undefined;
    if (parameter?.children[0]) siblings?.splice(siblings.indexOf(parameter), 1, parameter.children[0]);
  }
  return root;
}
