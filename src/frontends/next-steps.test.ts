import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import ts from "typescript";
import { expect, test } from "vitest";
import { nextStep } from "../base/next-step.ts";
import { defineCommands } from "./cli/program.ts";
import { COMMANDS, formatMessage, toPublicJson } from "./next-steps.ts";
import { formatForDashboard } from "./web/next-steps.ts";

const program = defineCommands(new Command());
const STEPS = [nextStep("To allow it", "trust"), nextStep("Then", "retry", 12, { maxCost: 10 })];

test("the terminal gets a command for every step, and the dashboard only for those that it has no button for", () => {
  expect(formatMessage("Stopped.", STEPS)).toBe("Stopped.\nTo allow it: goal trust\nThen: goal retry 12 --max-cost 10");
  expect(formatForDashboard("Stopped.", STEPS)).toBe("Stopped.\nTo allow it: goal trust");
  expect(formatForDashboard("Stopped.", [nextStep("Or", "retry", 12, { review: false })])).toContain("12 --no-review");
});

test("JSON has the commands in `message`, at any depth", () => {
  const { failed } = JSON.parse(toPublicJson({ failed: [{ message: "Stopped.", nextSteps: STEPS }] }));

  expect(failed).toEqual([{ message: formatMessage("Stopped.", STEPS), explanation: "Stopped.", nextSteps: STEPS }]);
});

const NAMED_COMMANDS = Object.entries(COMMANDS).filter(([action]) => action !== "addGoal");

test.for(NAMED_COMMANDS)("the step %s is a command that exists", ([, words]) => {
  const names = /^[a-z ]+/.exec(words)[0].trim().split(" ");
  const find = (parent, name) => parent?.commands.find((command) => command.name() === name);

  expect(names.reduce(find, program)).toBeDefined();
});

test("no text below the front ends spells a command", () => {
  const names = program.commands.map((command) => command.name()).join("|");
  const spelled = new RegExp(`(\`|: |with |run )goal (${names})\\b`);
  const source = join(import.meta.dirname, "..");
  const files = readdirSync(source, { recursive: true }).filter((path) =>
    /^(?!frontends).*(?<!\.test)\.ts$/.test(path),
  );

  const found = [];
  for (const path of files) {
    const visit = (node) => {
      const isText = ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node);
      if (isText && spelled.test(node.text)) found.push(`${path}: ${node.text}`);
      ts.forEachChild(node, visit);
    };
    visit(ts.createSourceFile(path, readFileSync(join(source, path), "utf8"), ts.ScriptTarget.Latest));
  }

  expect(files.length).toBeGreaterThan(100);
  expect(found).toEqual([]);
});
