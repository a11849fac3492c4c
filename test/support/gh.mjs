// A fake of GitHub's `gh` command, backed by a local bare repository. It accepts only what gh 2.102's manual allows.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";

const [folder, noun, verb, ...args] = process.argv.slice(2);
const file = join(folder, "pulls.json");
const pulls = JSON.parse(readFileSync(file, "utf8"));

const flags = (type, names) => Object.fromEntries(names.split(" ").map((name) => [name, { type }]));
const MANUAL = {
  create: {
    ...flags(
      "string",
      "assignee attach base body body-file head label milestone project recover repo reviewer template title",
    ),
    ...flags("boolean", "draft dry-run editor fill fill-first fill-verbose no-maintainer-edit web"),
  },
  list: {
    ...flags("string", "app assignee author base head jq json label limit repo search state template"),
    ...flags("boolean", "draft web"),
  },
};
const FIELDS = ["baseRefName", "body", "headRefName", "isCrossRepository", "isDraft", "state", "title", "url"];

function fail(message, code = 1) {
  console.error(message);
  process.exit(code);
}

if (noun !== "pr" || !MANUAL[verb]) fail(`unknown command "${noun} ${verb}"`);
const { values } = parseArgs({ args, options: MANUAL[verb] });
if (!process.env.GH_TOKEN) fail("not logged in", 4);
if (existsSync(join(folder, "outage"))) fail(`HTTP 502 for ${process.env.GH_TOKEN}`);
if (values.repo !== "github.example/acme/site") fail(`no repository ${values.repo}`);

const matching = pulls.filter((pull) => pull.headRefName === values.head && pull.baseRefName === values.base);
if (verb === "list") list();
else create();

function list() {
  const { state = "open", json = "" } = values;
  const fields = json.split(",");
  if (!["open", "closed", "merged", "all"].includes(state)) fail(`invalid state ${state}`);
  if (!fields.every((field) => FIELDS.includes(field))) fail(`unknown JSON field in ${json}`);

  const shown = matching.filter((pull) => state === "all" || pull.state === state.toUpperCase());
  console.log(JSON.stringify(shown.map((pull) => Object.fromEntries(fields.map((field) => [field, pull[field]])))));
}

function create() {
  const { head, base, title, draft = false, "body-file": bodyFile } = values;
  if (!head || !title || !bodyFile) fail("it would have to prompt");
  if (matching.some(({ state }) => state === "OPEN")) fail("a pull request exists already");

  const body = readFileSync(bodyFile === "-" ? 0 : bodyFile, "utf8");
  if (body.length > 65_536 || title.length > 256) fail("too long");
  const commits = execFileSync("git", ["-C", join(folder, "site.git"), "rev-list", `${base}..${head}`]);
  if (!commits.length) fail(`no commits between ${base} and ${head}`);

  const url = `https://github.example/acme/site/pull/${pulls.length + 1}`;
  const pull = { url, title, body, state: "OPEN", headRefName: head, baseRefName: base, isDraft: draft };
  writeFileSync(file, JSON.stringify([...pulls, { ...pull, isCrossRepository: false }]));
  if (existsSync(join(folder, "lost-answer"))) fail("connection reset");
  console.log(url);
}
