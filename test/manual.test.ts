// Keeps the manual true: the tutorial works, every link leads somewhere, and the reference matches the code.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import GithubSlugger from "github-slugger";
import MarkdownIt from "markdown-it";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { renderCommandsPage } from "../scripts/commands-page.ts";
import { settingsSchema } from "../src/base/config/schema.ts";
import { scratch } from "./support/scratch.ts";

const ROOT = join(import.meta.dirname, "..");
const markdown = new MarkdownIt();

test("the tutorial's commands print what the page shows", { tags: "slow" }, () => {
  const home = scratch({
    ".gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n",
    "bin/goal": `#!/bin/sh\nexec "${process.execPath}" "${ROOT}/dist/goal.js" "$@"\n`,
  });
  const env = { ...process.env, HOME: home, GOAL_HOME: join(home, "state"), PATH: `${home}/bin:${process.env.PATH}` };
  let cwd = ROOT;
  const run = (command) => spawnSync("sh", ["-c", `exec 2>&1; ${command}`], { cwd, env, encoding: "utf8" });
  onTestFinished(() => void run("goal daemon stop"));

  const steps = readConsoleSteps("docs/tutorial.md");
  expect(steps.map(({ command }) => command)).toContain("goal apply 1");
  for (const { command, shown } of steps) {
    const { stdout, status } = run(command);
    if (command.startsWith("cd ")) cwd = run(`${command} && pwd`).stdout.trim();

    const context = `$ ${command}\n${stdout}`;
    expect(normalise(stdout.replaceAll(home, "/home/dev")), context).toMatch(toPattern(shown));
    // The tutorial runs the type check once before the fix, to show the errors.
    expect(status === 0, context).toBe(!shown.includes("error TS"));
  }
});

test("every relative link leads to a file, and to a heading in it", () => {
  const pages = findMarkdownFiles(ROOT);
  expect(pages).toContain(join(ROOT, "docs/tutorial.md"));
  expect(isValidLink(join(ROOT, "README.md"), "docs/tutorial.md#no-such-heading")).toBe(false);

  const broken = pages.flatMap((page) =>
    readTokens(page)
      .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
      .filter((href) => !URL.canParse(href) && !isValidLink(page, href))
      .map((href) => `${relative(ROOT, page)}: ${href}`),
  );
  expect(broken).toEqual([]);
});

test("the commands page is up to date (if not, run `npm run docs`)", async () => {
  await expect(renderCommandsPage()).toMatchFileSnapshot("../docs/reference/commands.md");
});

test("the settings page describes every setting", () => {
  const sections = readCodeSpansBySection("docs/reference/settings.md");
  const { properties } = z.toJSONSchema(settingsSchema, { unrepresentable: "any" });

  const missing = Object.entries(properties).flatMap(([setting, schema]) => {
    // A setting's inner keys are under its own heading, or in the main table if it has no heading.
    const described = sections.get(setting) ?? sections.get("All settings");
    const missingKeys = findKeys(schema).filter((key) => !described.includes(key));
    const paths = missingKeys.map((key) => `${setting}.${key}`);
    return sections.get("All settings").includes(setting) ? paths : [setting, ...paths];
  });
  expect(findKeys(properties.models)).toContain("cacheRead");
  expect(missing).toEqual([]);
});

/** Returns each `$` command in the page's `console` blocks, with the output that is shown below it. */
function readConsoleSteps(page) {
  return readTokens(join(ROOT, page))
    .filter(({ info }) => info === "console")
    .flatMap(({ content }) => content.split(/^\$ /m).slice(1))
    .map((step) => {
      const [command, ...output] = step.split("\n");
      return { command, shown: output.join("\n") };
    });
}

/** Removes what differs between runs and machines: the sandbox, versions, dates, speed and spacing. */
function normalise(output) {
  return output
    .replace(/^.*sandbox.*$/gim, "")
    .replace(/^.*`probeBudget` ran out.*$/gm, "")
    .replace(/git version [^;]+/, "git version")
    .replace(/\w{3}, \d+ \w+ \d{4}/g, "DATE")
    .replace(/\b(\d+m ?)?\d+m?s\b/g, "DURATION")
    .replace(/^(Goal \d+) queued/m, "$1 running")
    .replace(/\s+/g, " ")
    .trim();
}

/** Makes a pattern for the whole output, in which the page's `…` matches anything. */
function toPattern(shown) {
  const parts = normalise(shown).split("…");
  const escaped = parts.map((part) => part.trim().replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  return new RegExp(`^${escaped.join(".*")}$`);
}

function findMarkdownFiles(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name.startsWith(".") || entry.name === "node_modules" || entry.name === "dist") return [];
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return findMarkdownFiles(path);
    return path.endsWith(".md") ? [path] : [];
  });
}

/** Returns a file's block and inline tokens as one list. Each heading's opening token gets the heading's text. */
function readTokens(file) {
  const blocks = markdown.parse(readFileSync(file, "utf8"), {});
  return blocks.flatMap((token, index) => {
    if (token.type === "heading_open") token.content = blocks[index + 1].content;
    return token.children ?? token;
  });
}

function isValidLink(page, href) {
  const [path, anchor] = href.split("#");
  const target = path ? resolve(dirname(page), decodeURIComponent(path)) : page;
  if (!existsSync(target)) return false;
  if (!anchor) return true;

  const slugger = new GithubSlugger();
  return readTokens(target).some(({ type, content }) => type === "heading_open" && slugger.slug(content) === anchor);
}

/** Maps each heading to the names written as code below it. `price.input` counts as both `price` and `input`. */
function readCodeSpansBySection(page) {
  const sections = new Map();
  let names = [];
  for (const { type, content } of readTokens(join(ROOT, page))) {
    if (type === "heading_open") {
      names = [];
      sections.set(content, names);
    }
    if (type === "code_inline") names.push(...content.split("."));
  }
  return sections;
}

/** Returns the names of the properties in a JSON Schema, at any depth. */
function findKeys(schema) {
  if (!schema || typeof schema !== "object") return [];
  return [...Object.keys(schema.properties ?? {}), ...Object.values(schema).flatMap(findKeys)];
}
