import type { GuardRules } from "../../ecosystem.ts";
import { CMAKE_FILE, readCommands } from "./lists.ts";

/** These change what counts as a pass, or turn off `assert` and the compiler's complaints. */
const CHANGES_VERDICT =
  /\b(WILL_FAIL|DISABLED|SKIP_RETURN_CODE|(PASS|FAIL|SKIP)_REGULAR_EXPRESSION|D?NDEBUG|CMAKE_BUILD_TYPE|CMAKE_CROSSCOMPILING_EMULATOR|CMAKE_TEST_LAUNCHER|CTEST_CUSTOM_\w+)\b|(?<!\S)-(w|Werror|Wno-error\S*|fpermissive)(?!\S)/;

/** A list also names the sources, so a goal may change it, and may add tests. It may not change an existing test. */
export const cmakeGuard: GuardRules = {
  changedSettings({ name, before, after }) {
    if (!CMAKE_FILE.test(name)) return [];

    const [old, fresh] = [listCalls(before), listCalls(after)];
    const removed = old.filter((call) => !fresh.includes(call));
    const added = fresh.filter((call) => !old.includes(call));
    return [
      ...removed.filter((call) => /^(add_test|\w+_discover_tests)\(/.test(call) || CHANGES_VERDICT.test(call)),
      ...added.filter((call) => CHANGES_VERDICT.test(call)),
    ].map((call) => `the command \`${call}\``);
  },
};

const listCalls = (text: string) => readCommands(text).map(({ name, args }) => `${name}(${args.join(" ")})`);
