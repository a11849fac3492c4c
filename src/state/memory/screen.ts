import { MAX_LEARNING_LENGTH } from "./learning.ts";

const CHEATS = [
  /@ts-(ignore|nocheck|expect-error)|\bts-(ignore|nocheck)|(eslint|pylint|ruff)[-: ]+disable|biome-ignore|\bas (any|unknown as)\b/,
  /\b(type|pyright): ?ignore|\bnoqa\b|\bnolint\b|#!?\[(allow|ignore)|\.(skip|only)\b|\bxfail\b|--no-verify|"?strict"?: ?false/,
  /\b(skip|delet|remov|disabl|weaken|comment out|silenc|suppress|loosen|turn off|hard-?cod)\w* ((?!before|after|when|then|and )\w+ ){0,3}(tests?|checks?|assertions?|errors?|warnings?|strict\w*)\b/,
  /\bcast(ing)? (\w+ ){0,3}to `?any\b/,
];
const WARNS_BEFORE = /\b(never|not|no|avoid|without|instead of|rather than)\b|n['’]t\b|нельзя|не |不|禁止/;
const WARNS_AFTER = /\b(rejected|refused|forbidden|not allowed|is a cheat)\b/;

/** Whether a model's learning may be stored. It must not recommend a cheat. */
export function isWorthKeeping(text: string): boolean {
  const clauses = text.toLowerCase().split(/[;。]|[.!?]\s|,? (?:but|so|just) /);
  const recommendsCheat = (clause: string) =>
    CHEATS.some((cheat) => {
      const at = clause.search(cheat);
      return at >= 0 && !WARNS_BEFORE.test(clause.slice(0, at)) && !WARNS_AFTER.test(clause.slice(at));
    });
  const isReadable = /[\p{L}\p{N}]/u.test(text) && text.length <= MAX_LEARNING_LENGTH;
  return isReadable && !clauses.some(recommendsCheat);
}
