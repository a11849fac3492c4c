interface Rule {
  prerequisites: string[];
  recipe: string[];
}

export interface Makefile {
  rules: Map<string, Rule>;
  variables: Map<string, string>;
}

export const FILE_NAMES = ["GNUmakefile", "makefile", "Makefile"];
const ASSIGNMENT = /^(?:export |override )?\s*([\w.-]+)\s*(\+|\?|:{0,2})=\s*(.*)$/;
const RULE = /^([^\s#:=][^#:=]*)::?(?!=)([^#;=]*)(?:;(.*)|#.*)?$/;
/** Without a limit, lines such as `A := $(A)$(A)` would double a value until memory runs out. */
const MAX_VALUE_LENGTH = 20_000;
/** A recipe's line with its continuations. A line that starts with `-` is left out, because make ignores its failure. */
const RECIPE_LINE = /^(\t[@+ \t]*)(?![@+ \t-])((?:.*\\\n)*.*)/gm;
/** The shell's parser would misread a comment, or a call of one of make's functions. */
const NOT_PLAIN = /#|\$[({][\w-]+\s/;

/** Reads plain rules and variables. Conditions, includes and functions are left to make. */
export function parseMakefile(text: string): Makefile {
  const makefile: Makefile = { rules: new Map(), variables: new Map([["MAKE", "make"]]) };
  let current: Rule[] = [];
  for (const line of joinContinuedLines(text).split("\n")) {
    const [, variable, operator, value = ""] = ASSIGNMENT.exec(line) ?? [];
    const [, targets, prerequisites = "", inline] = RULE.exec(line) ?? [];

    if (line.startsWith("\t")) {
      for (const rule of current) rule.recipe.push(line);
    } else if (variable) {
      const before = makefile.variables.get(variable);
      const added = substitute(value.replace(/(?<!\s)\s*#.*/, ""), makefile).slice(0, MAX_VALUE_LENGTH);
      if (operator === "+") makefile.variables.set(variable, `${before ?? ""} ${added}`);
      else if (operator !== "?" || before === undefined) makefile.variables.set(variable, added);
    } else if (targets) {
      current = expandWords(targets, makefile).map((target) => ensureRule(target, makefile));
      for (const rule of current) rule.prerequisites.push(...expandWords(prerequisites, makefile));
      if (inline) for (const rule of current) rule.recipe.push(inline);
    }
  }
  return makefile;
}

const joinContinuedLines = (text: string) => text.replaceAll("\r", "").replace(/(?:(?<!\s)\s+)?\\\n\s*/g, " ");

function ensureRule(target: string, { rules }: Makefile): Rule {
  const rule = rules.get(target) ?? { prerequisites: [], recipe: [] };
  rules.set(target, rule);
  return rule;
}

export const substitute = (text: string, { variables }: Makefile) =>
  text.replace(/\$\$|\$[({]([\w.-]+)[)}]/g, (whole, name) => (name ? (variables.get(name) ?? whole) : whole));

const expandWords = (text: string, makefile: Makefile) => substitute(text, makefile).split(/\s+/).filter(Boolean);

/** Rewrites the commands in a Makefile's recipes. `position` tells them apart. Other lines stay as they are. */
export function rewriteRecipes(text: string, rewrite: (command: string, position: number) => string): string {
  // Which of several assignments applies can depend on a condition, so such a variable is left to make.
  const lines = joinContinuedLines(text).split("\n");
  const names = lines.map((line) => ASSIGNMENT.exec(line.trim())?.[1]);
  const certain = lines.filter(
    (_, index) => names[index] && names.indexOf(names[index]) === names.lastIndexOf(names[index]),
  );
  const makefile = parseMakefile(certain.join("\n"));

  return text.replace(RECIPE_LINE, (whole, prefix: string, line: string, position: number) => {
    const command = substitute(joinContinuedLines(line), makefile);
    const rewritten = NOT_PLAIN.test(command) ? command : rewrite(command, position);
    return rewritten === command ? whole : prefix + rewritten;
  });
}
