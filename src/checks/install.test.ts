import { describe, expect, test } from "vitest";
import { fakeProjectFiles } from "../../test/support/toolchains.ts";
import { listAdded, listInstalls } from "./install.ts";

const MANAGERS = ["npm", "pnpm", "yarn", "bun", "uv", "poetry"];
const plan = (files, machine = { programs: MANAGERS }) => listInstalls(fakeProjectFiles(files, machine));
const node = (files, manifest) => ({ "package.json": { dependencies: { two: "1" }, ...manifest }, ...files });
const python = (pyproject, files) => ({ "pyproject.toml": pyproject, "app.py": "", ...files });

test.each([
  ["npm ci", node({ "package-lock.json": "" })],
  ["npm install", node({})],
  [
    "npm install --legacy-peer-deps",
    node({ ".github/workflows/ci.yml": "jobs: { test: { steps: [{ run: npm i --legacy-peer-deps }] } }" }),
  ],
  ["pnpm install --frozen-lockfile", node({ "pnpm-lock.yaml": "" })],
  ["yarn install --frozen-lockfile", node({ "yarn.lock": "# yarn lockfile v1" })],
  ["yarn install --immutable", node({ "yarn.lock": "__metadata:\n  version: 8" })],
  ["bun install --frozen-lockfile", node({ "bun.lock": "" })],
  ["pnpm install --no-frozen-lockfile", node({ "package-lock.json": "" }, { packageManager: "pnpm@9.1.0" })],
  ["uv sync --frozen --group tests", python('[dependency-groups]\ndev = []\ntests = ["pytest"]', { "uv.lock": "" })],
  ["poetry install", python("", { "poetry.lock": "" })],
  [
    "python3 -m venv .venv && .venv/bin/python -m pip install -e '.[test]'",
    python('[build-system]\nrequires = []\n[project.optional-dependencies]\ntest = ["pytest"]\ndocs = ["sphinx"]'),
  ],
  [
    "python3 -m venv .venv && .venv/bin/python -m pip install -r requirements.txt -r requirements-dev.txt",
    { "app.py": "", "requirements.txt": "six", "requirements-dev.txt": "pytest", "docs/requirements.txt": "sphinx" },
  ],
  ["go mod download", { "go.mod": "module a\nrequire example.com/b v1.0.0" }],
  ["mvn --batch-mode --fail-never test", { "pom.xml": "" }],
  ["cargo fetch", { "Cargo.toml": '[dependencies]\nitoa = "1"' }],
])("the install command is `%s`", async (command, files) => {
  expect(await plan(files)).toMatchObject([{ command }]);
});

describe("the package manager", () => {
  const preparation = async (...args) => (await plan(...args))[0].before.join("\n");

  test("is fetched in the version that the project pins", async () => {
    expect(await preparation(node({}, { packageManager: "pnpm@9.1.0+sha512.abc" }))).toContain(" pnpm@9.1.0 ");
    expect(await preparation(node({}, { packageManager: "yarn@4.5.0" }))).toContain(" @yarnpkg/cli-dist@4.5.0 ");
    expect(await preparation(python('[tool.uv]\nrequired-version = "0.8.0"', { "uv.lock": "" }))).toContain(
      "uv==0.8.0",
    );
  });

  test("is fetched for the lock file's format if the user has none", async () => {
    const files = node({ "pnpm-lock.yaml": "lockfileVersion: '6.0'" });
    expect(await preparation(files, { programs: [] })).toContain(" pnpm@8 ");
    expect(await preparation(files)).not.toContain("npm install");
  });

  test("is never fetched from a pin that is no version", async () => {
    expect(await preparation(node({}, { packageManager: "pnpm@1.0.0; touch x" }))).not.toContain("touch");
  });
});

test.each([
  ["package.json", '{"dependencies":{"a":"1"}}', '{"dependencies":{"a":"2"},"devDependencies":{"b":"^1"}}', "a@2 b@^1"],
  ["package.json", '{"dependencies":{"a":"1"}}', '{"dependencies":{"a":"1"},"version":"2.0.0"}', ""],
  ["requirements.txt", "six\n", "six  # old\n--no-index\nidna==3.7 \\\n  --hash=sha256:0\n", "idna==3.7"],
  ["pyproject.toml", "[project]\ndependencies = []", '[project]\ndependencies = ["idna>=3"]', "idna>=3"],
  [
    "pyproject.toml",
    "",
    '[tool.poetry.dependencies]\npython = "^3"\nidna = { version = "^3", optional = true }',
    "idna@^3",
  ],
  ["setup.py", "setup()", 'setup(install_requires=["idna[all]>=3", "six"])', "idna[all]>=3 six"],
  ["go.mod", "module a", "module a\nrequire (\n\tx.org/b v1.0.0\n\tx.org/c v1.0.0 // indirect\n)", "x.org/b@v1.0.0"],
  [
    "pom.xml",
    "",
    `<v>2</v><dependency><groupId>a</groupId><artifactId>b</artifactId><version>\${v}</version></dependency>`,
    "a:b@2",
  ],
  ["Cargo.toml", "", '[dev-dependencies]\na = { version = "1", features = ["x"] }\nb = { path = "b" }', "a@1"],
])("a change of %s from %j to %j adds %j", async (name, before, after, specs) => {
  const [install] = await plan({ [name]: after, "app.py": "" }).then((all) =>
    all.filter(({ declared }) => declared.length),
  );
  const added = listAdded(install, await plan({ [name]: before, "app.py": "" }));
  expect(added.map(({ spec }) => spec).join(" ")).toBe(specs);
});
