import type { Language } from "../syntax/language.ts";
import { go } from "./go.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";
import { typescript } from "./typescript.ts";

const LANGUAGES: Language[] = [typescript, python, go, rust];

export const languageOf = (path: string) => LANGUAGES.find(({ files }) => files.test(path));

/** Source that no language here covers, which the receipt owns up to. */
export const OTHER_SOURCE =
  /\.(java|kts?|scala|groovy|c|cc|cpp|cxx|h|hpp|cs|fs|swift|m|mm|rb|php|pl|lua|dart|exs?|erl|hs|ml|clj|zig|astro|ipynb|pyx)$/;

export const isSourceFile = (path: string) => languageOf(path) !== undefined || OTHER_SOURCE.test(path);
