import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { OLD_BUBBLEWRAP, pathWithBubblewrap } from "../support/processes.ts";
import { shell, write } from "../support/projects.ts";
import { put } from "../support/scratch.ts";
import { createWorld, expectDone, say } from "../support/world.ts";

const changesOf = (world, goal) => world.git("diff", "--name-status", "--no-renames", "main", goal.branch);

test(
  "for random repositories and edits, the branch holds what plain git commits, and apply and undo agree",
  { tags: "slow", timeout: 1_800_000 },
  async () => {
    const folder = fc.constantFrom("", "src/", "src/deep/", "with space/", "vault/");
    const name = fc.constantFrom("a.txt", "b.bat", "c.log", "d.bin", "ünï.txt", "\\347\\365.txt", "-dash", "deep");
    const path = fc.tuple(folder, name).map((parts) => `"./$(printf -- '${parts.join("")}')"`);
    const content = fc.constantFrom("", "one\\n", "one\\r\\ntwo\\r\\n", "one\\r\\ntwo\\n", "\\0\\377", "$Id$\\n");
    const inFolder = (file, command) => `mkdir -p "$(dirname ${file})" && ${command}`;
    const create = fc.tuple(path, content).map(([file, text]) => inFolder(file, `printf '${text}' >> ${file}`));
    const edits = (existing) =>
      fc.oneof(
        create,
        fc.tuple(existing, content).map(([file, text]) => `printf 'more${text}' >> ${file}`),
        existing.map((file) => `rm -r ${file}`),
        existing.map((file) => `chmod +x ${file}`),
        existing.map((file) => `rm ${file} && ln -s ../README.md ${file}`),
        existing.map((file) => `rm ${file} && mkdir ${file} && echo x > ${file}/inner`),
        fc.tuple(existing, path).map(([from, to]) => inFolder(to, `git mv ${from} ${to}`)),
        path.map((file) => inFolder(file, `echo forced > ${file} && git add --force ${file}`)),
      );
    const attributes = fc.subarray(["* text=auto", "*.bat text eol=crlf", "*.txt ident", "vault/** filter=rot13"]);
    const repository = fc.array(fc.tuple(path, content), { minLength: 3, maxLength: 8 }).chain((files) =>
      fc.record({
        start: fc.constant(files.map(([file, text]) => inFolder(file, `printf '${text}' > ${file}`))),
        attributes,
        attributesFile: fc.constantFrom(".gitattributes", ".git/info/attributes"),
        autocrlf: fc.constantFrom("false", "true", "input"),
        uncommitted: fc.array(create, { maxLength: 2 }),
        work: fc.array(edits(fc.constantFrom(...files.map(([file]) => file))), { minLength: 2, maxLength: 6 }),
      }),
    );

    const world = await createWorld();
    let count = 0;
    const property = fc.asyncProperty(repository, async ({ start, uncommitted, work, ...settings }) => {
      const project = world.project(`random-${++count}`, { ".gitignore": "*.log\n", "README.md": "# Sample\n" });
      // An edit may not fit the files before it. It then fails in the same way in both places.
      const script = (commands) => `${commands.map((command) => `(${command}) 2>/dev/null`).join("\n")}\ntrue`;
      const run = (command, cwd = project.folder) =>
        execFileSync("bash", ["-c", command], { cwd, env: world.env, encoding: "utf8", stdio: "pipe" });
      const committed = (cwd) => run("git add --all && git write-tree", cwd).trim();

      project.git("config", "core.autocrlf", settings.autocrlf);
      for (const part of ["clean", "smudge"]) project.git("config", `filter.rot13.${part}`, "tr a-z n-za-m");
      put(project.folder, { [settings.attributesFile]: settings.attributes.join("\n") });
      run(
        `${script(start)}; git add --all --force; git commit -qm Files; git ls-files -z | xargs -0 rm --; git checkout -q .`,
      );
      run(`${script(uncommitted)}; git add --all; git ls-files -z | xargs -0 rm --; git checkout -q .; git reset -q`);

      const twin = join(world.root, `twin-${count}`);
      run(`cp -a . ${twin}`);
      const before = committed(twin);
      const change = `${script(work)}; echo changed >> README.md`;
      run(change, twin);

      const goal = await project.goal("change it", "--run", change, "--allow-edit", ".");
      expectDone(goal);
      expect(project.git("ls-tree", "-r", goal.branch)).toBe(run(`git ls-tree -r ${committed(twin)}`, twin));

      const forced = "git add --all && git ls-tree -rz --name-only $0 | xargs -0 git add --force -- && git write-tree";
      for (const [command, tree] of [
        ["apply", goal.receipt.tree],
        ["undo", before],
      ]) {
        expect((await project.goal(command, goal.id)).error).toBeUndefined();
        expect(run(forced.replace("$0", tree)).trim()).toBe(tree);
      }
    });
    await fc.assert(property, { seed: 16, numRuns: Number(process.env.VITEST_FUZZ_RUNS ?? 12), endOnFailure: true });
  },
  1_800_000,
);

test("an ignored file that is tracked moves with its folder, and other ignored files stay out", async () => {
  const world = await createWorld({
    files: { ".gitignore": "*.log\n", "samples/README.md": "x\n", "samples/crash.log": "boom\n" },
  });
  world.git("add", "--force", "samples/crash.log");
  world.git("commit", "--quiet", "--message=A sample");

  const goal = await world.goal(
    "rename it",
    "--run",
    "mv samples examples; echo more >> examples/crash.log; touch build.log",
  );

  expect(world.filesOf(goal)).toEqual([".gitignore", "examples/README.md", "examples/crash.log"]);
});

test("tracked files move under any name, and a new file of the same name is no move", { tags: "slow" }, async () => {
  const fixtures = { "old/node_modules/dep.js": "dep\n", "old/env/pyvenv.cfg": "home\n", "lib/index.log": "lib\n" };
  const world = await createWorld({
    files: { ".gitignore": "*.log\n", "notes.txt": "x\n", "a/.env": "", ...fixtures },
  });
  world.git("add", "--all", "--force");
  world.git("commit", "--quiet", "--message=Fixtures");

  const moves =
    "mv old new; rm -r lib; echo built > index.log; git rm -q --cached notes.txt; echo notes.txt >> .gitignore";
  const goal = await world.goal("tidy up", "--run", moves, "--allow-edit", ".");
  expect(world.filesOf(goal)).toEqual([".gitignore", "a/.env", "new/env/pyvenv.cfg", "new/node_modules/dep.js"]);

  const secret = await world.goal("tidy up", "--run", "rm a/.env; echo A=made-up > .env", "--attempts", 1);
  expect(secret.message).toContain(".env, which may hold secrets");
});

describe("a file that a command leaves behind", () => {
  test("stays off the branch if it may hold secrets, and the worker is told", async () => {
    const worker = [shell("echo TOKEN=made-up > .env.local; touch b"), say("Done."), say("Done.")];
    const world = await createWorld({ worker });

    const goal = await world.goal("add b");

    expect(changesOf(world, goal)).toBe("A\tb\n");
    expect(world.workerRequests().at(-1).text).toContain(".env.local, which may hold secrets");
  });

  test("stops the goal if it is very large, until the user names it", { tags: "slow" }, async () => {
    const world = await createWorld();
    const failed = await world.goal("add data", "--run", "head -c 60000000 /dev/zero > big.bin", "--attempts", 1);
    expect(failed).toMatchObject({ changed: false, message: expect.stringMatching(/big\.bin.*50 MiB.*--allow-edit/) });

    await world.goal("retry", 1, "--allow-edit", "big.bin");

    expect((await world.goal("wait", 1)).receipt.notes).toContainEqual(expect.stringContaining("larger than 50 MiB"));
  });
});

describe("submodules", () => {
  async function withSubmodule(options) {
    const world = await createWorld(options);
    world.project("library", { ".gitignore": "*.o\n", "lib.txt": "library\n", "docs/guide.txt": "x\n" });
    world.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", "../library", "vendor");
    world.git("commit", "--quiet", "--message=Add a submodule");
    return world;
  }

  test.each(["overlay", "copy"])(
    "a change in one stops the goal, and what it ignores does not (%s)",
    { tags: "slow" },
    async (mode) => {
      const world = await withSubmodule({ env: mode === "copy" ? { PATH: pathWithBubblewrap(OLD_BUBBLEWRAP) } : {} });

      expectDone(await world.goal("build it", "--run", "touch b vendor/lib.o vendor/lib.txt && git add --all"));
      for (const change of ["echo x >> vendor/lib.txt", "rm -r vendor/docs", "touch vendor/new.txt"]) {
        expect(await world.goal("change both", "--run", `touch b; ${change}`), change).toMatchObject({
          status: "blocked",
          branch: null,
          message: expect.stringMatching(/inside a submodule: vendor\/\S+/),
        });
      }
    },
  );

  test("moving, removing or updating one stops the goal", { tags: "slow" }, async () => {
    const world = await withSubmodule({ env: { PATH: pathWithBubblewrap(OLD_BUBBLEWRAP) } });
    world.git("submodule", "--quiet", "deinit", "vendor");

    for (const change of ["mv vendor third", `git update-index --cacheinfo 160000,${"1".repeat(40)},vendor`]) {
      const { message } = await world.goal("change it", "--run", `touch b; ${change}`);
      expect(message).toContain("cannot move, remove or update a submodule: vendor");
    }
  });

  test("a worker hears at once of a change in one, and can take it back", async () => {
    const worker = [shell("echo x > vendor/lib.txt"), shell("echo library > vendor/lib.txt"), write("b", "b")];
    const world = await withSubmodule({ worker });

    expectDone(await world.goal("add b"));

    expect(world.workerRequests().at(-1).results[0]).toContain("inside a submodule: vendor/lib.txt");
  });

  test("uncommitted work in one is seen with a warning, and left out with --clean", { tags: "slow" }, async () => {
    const world = await withSubmodule();
    world.put({ "vendor/lib.txt": "mine\n" });

    const { json, err } = await world.run(["copy it", "--run", "cp vendor/lib.txt b"]);
    expect([world.fileOf(json, "b"), err]).toEqual(["mine\n", expect.stringContaining("in the submodule vendor")]);
    expect(world.fileOf(await world.goal("copy it", "--run", "cp vendor/lib.txt b", "--clean"), "b")).toBe("library\n");
  });
});

test("a partial clone is worked on without the files that it has not fetched", { tags: "slow" }, async () => {
  const world = await createWorld({ files: { "README.md": "x\n", "api/app.txt": "api\n", "api/package.json": {} } });
  world.git("config", "uploadpack.allowFilter", "true");
  world.git("clone", "--quiet", "--filter=blob:none", "--sparse", `file://${world.folder}`, "../clone");
  put(world.root, { "clone/draft.txt": "mine\n" });
  const inClone = (...args) => world.goal("-C", "../clone", ...args);

  const goal = await inClone("list them", "--run", "ls > list.txt; git status --short >> list.txt");
  expect(world.git("-C", "../clone", "show", `${goal.branch}:list.txt`)).toBe(
    "README.md\ndraft.txt\nlist.txt\n?? list.txt\n",
  );
  expect(world.git("-C", "../clone", "diff", "--name-only", "main", goal.branch)).toBe("draft.txt\nlist.txt\n");
  expect((await inClone("apply", 1)).files).toEqual(["list.txt"]);

  expect(await inClone("overwrite it", "--run", "mkdir api; touch b api/app.txt")).toMatchObject({
    reason: "setup",
    message: expect.stringContaining("api/app.txt would replace a file outside the sparse checkout"),
  });
});
