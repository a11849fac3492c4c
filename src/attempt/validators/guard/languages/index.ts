import type { LanguageSyntax } from "../syntax/language.ts";
import { goSyntax } from "./go.ts";
import { pythonSyntax } from "./python.ts";
import { rustSyntax } from "./rust.ts";
import { typescriptSyntax } from "./typescript.ts";

const LANGUAGES: LanguageSyntax[] = [typescriptSyntax, pythonSyntax, goSyntax, rustSyntax];

export const findLanguage = (path: string) => LANGUAGES.find(({ files }) => files.test(path));

/** Source that no language here covers, which the receipt owns up to. */
export const OTHER_SOURCE =
  /\.(java|kts?|scala|groovy|c|cc|cpp|cxx|h|hpp|cs|fs|swift|m|mm|rb|php|pl|lua|dart|exs?|erl|hs|ml|clj|zig|astro|ipynb|pyx)$/;

export const isSourceFile = (path: string) => findLanguage(path) !== undefined || OTHER_SOURCE.test(path);
