import fc from "fast-check";
import { expect, test } from "vitest";
import {
  escapeWildcards,
  formatRule,
  matchesWildcard,
  PERMISSION_MODES,
  parseRule,
  RISKS,
} from "../../base/config/permission-rule.ts";
import { authorise, suggestAllowRules } from "./authorise.ts";
import { analyseShell } from "./shell.ts";

const SEEDED = { seed: 5, numRuns: 300 };

const permissions = ({ mode = "default", allow = [], ask = [], deny = [] } = {}) => ({
  mode,
  allow: allow.map(parseRule),
  ask: ask.map(parseRule),
  deny: deny.map(parseRule),
});
const running = async (command) => ({ tool: "run_command", risk: "internal_draft", ...(await analyseShell(command)) });
const verdictOn = async (command, given) => authorise(await running(command), permissions(given)).verdict;

const textOf = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 8 });
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Ways to put a command inside a larger one that still runs it. */
const nesting = fc.array(
  fc.constantFrom(
    (inner) => `true && ${inner}`,
    (inner) => `${inner} || true`,
    (inner) => `true; ${inner}`,
    (inner) => `true\n${inner}`,
    (inner) => `true | ${inner}`,
    (inner) => `( ${inner} )`,
    (inner) => `{ ${inner}; } 2>&1`,
    (inner) => `echo "$( ${inner} )"`,
    (inner) => `echo <( ${inner} )`,
    (inner) => `if true; then ${inner}; fi`,
    (inner) => `for each in 1; do ${inner}; done`,
    (inner) => `sh -c ${quoted(inner)}`,
    (inner) => `eval ${quoted(inner)}`,
  ),
  { maxLength: 4 },
);
const nested = (command, layers) => layers.reduce((inner, wrap) => wrap(inner), command);

test("a star matches anything, and nothing else is special", () => {
  const asExpression = (pattern) => new RegExp(`^${pattern.replace(/[.(]/g, "\\$&").replaceAll("*", ".*")}$`, "s");
  fc.assert(
    fc.property(textOf("ab*/.("), textOf("ab/.(\n"), (pattern, text) => {
      expect(matchesWildcard(pattern, text)).toBe(asExpression(pattern).test(text));
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

test("a literal pattern matches its own text and no other", () => {
  fc.assert(
    fc.property(textOf("a*\\"), textOf("a*\\"), (text, other) => {
      expect([matchesWildcard(escapeWildcards(text), text), matchesWildcard(escapeWildcards(text), other)]).toEqual([
        true,
        text === other,
      ]);
    }),
    SEEDED,
  );
});

test("deny rules take precedence over ask rules, then allow rules, then the mode, except in read-only mode", () => {
  const free = { "read-only": 1, ask: 1, default: 2, auto: 4 };
  const rules = fc.subarray(["send", "s*(to *)", "send(to nobody)", "other"]);
  const given = fc.record({ mode: fc.constantFrom(...PERMISSION_MODES), allow: rules, ask: rules, deny: rules });
  const covers = (list) => list.includes("send") || list.includes("s*(to *)");

  function expected(risk, { mode, allow, ask, deny }) {
    if (covers(deny) || (mode === "read-only" && risk !== "read_only")) return "deny";
    if (covers(ask)) return "ask";
    return covers(allow) || RISKS.indexOf(risk) < free[mode] ? "allow" : "ask";
  }
  fc.assert(
    fc.property(fc.constantFrom(...RISKS), given, (risk, settings) => {
      const action = { tool: "send", risk, targets: [{ text: "to you" }] };
      expect(authorise(action, permissions(settings)).verdict).toBe(expected(risk, settings));
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});

test("a deny rule finds its command however that is spelt and nested", async () => {
  const spellings = fc.constantFrom(
    ...["rm a", "/bin/rm a", "'rm' a", 'r"m" a', "\\rm a", "r\\\nm a", "rm\ta", "A=1 rm a", "rm >log a", "$tool a"],
    ...["env A=1 rm a", "timeout 5 rm a", "timeout 5 $tool a", "echo a | xargs rm", "find . -exec rm {} +"],
    "echo 'rm a' | sh",
  );
  await fc.assert(
    fc.asyncProperty(spellings, nesting, async (command, layers) => {
      const rules = { allow: ["run_command"], deny: ["run_command(rm *)"] };
      expect(await verdictOn(nested(command, layers), rules)).toBe("deny");
    }),
    SEEDED,
  );
});

test("a deny rule ignores a command that only mentions the denied one", async () => {
  const harmless = fc.constantFrom("echo rm a", "grep 'rm a' f", "rmdir a", "find $folder -type f", "timeout 5 ls $a");
  await fc.assert(
    fc.asyncProperty(harmless, nesting, async (command, layers) => {
      expect(await verdictOn(nested(command, layers), { deny: ["run_command(rm *)"] })).toBe("allow");
    }),
    SEEDED,
  );
});

test("a deny rule holds where the grammar and the shell disagree", async () => {
  const commands = [
    ...["echo \\\\\nrm a", "# note \\\nrm a", `echo \${unset:-\`rm a\`}`, "echo `echo \\`rm a\\``"],
    ...["cat <<END\n`rm a`\nEND", "cat <<-END\n\t$(rm a)\n\tEND", "cat <<END\nsome\n  more $(rm a)\nEND"],
  ];
  const rules = { deny: ["run_command(rm *)"] };
  for (const command of commands) expect(await verdictOn(command, rules), command).toBe("deny");
  for (const command of ["cat <<'END'\n`rm a`\nEND", "# rm a\nls \\\n  -l", "ls | xargs -I {} cat {}"])
    expect(await verdictOn(command, rules), command).toBe("allow");
});

test("a deny rule can name a redirection", async () => {
  expect(await verdictOn("true && echo a > notes.txt", { deny: ["run_command(* > notes.txt)"] })).toBe("deny");
});

test("allow rules have to cover every command, and every assignment that affects one", async () => {
  const rules = { mode: "ask", allow: ["true", "echo *", "sh *", "eval *"].map((text) => `run_command(${text})`) };
  const others = fc.constantFrom("touch a", "A=1 true", "PATH=.; true", "export A=1", "true >/dev/tcp/host.invalid/1");
  await fc.assert(
    fc.asyncProperty(others, nesting, async (command, layers) => {
      expect(await verdictOn(nested(command, layers), rules)).toBe("ask");
      expect(await verdictOn(nested("true", layers), rules)).toBe("allow");
    }),
    SEEDED,
  );
});

test("the rules that an approval offers allow that command once saved, but not a longer command", async () => {
  await fc.assert(
    fc.asyncProperty(textOf("a *\\()\n"), async (word) => {
      const command = `echo ${quoted(word)}`;
      const allow = suggestAllowRules(await running(command), permissions({ mode: "ask" })).map(formatRule);
      expect(await verdictOn(command, { mode: "ask", allow })).toBe(allow.length ? "allow" : "ask");
      expect(await verdictOn(`${command} more`, { mode: "ask", allow })).toBe("ask");
    }),
    SEEDED,
  );
});

test("a secret file is allowed only by a rule that names one", () => {
  const action = { tool: "read_file", risk: "read_only", targets: [{ text: "a/.env" }], secretFiles: ["a/.env"] };
  const verdicts = ["read_file", "read_file(*)", "read_file(a/*)", "read_file(*.env)", "read_file(a/.env)"].map(
    (rule) => authorise(action, permissions({ allow: [rule] })).verdict,
  );
  expect(verdicts).toEqual(["deny", "deny", "deny", "allow", "allow"]);
});
