import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import type { Paths } from "../../base/paths.ts";
import { findProject } from "../git/project.ts";
import { Repository } from "../git/repository.ts";
import { listSecretFileVersions } from "./secret-history.ts";

const env = { PATH: process.env.PATH };
const git = (cwd: string, command: string) =>
  String(
    execFileSync("git", `-c user.name=a -c user.email=a@b.test ${command}`.split(" "), { cwd, env, stdio: "pipe" }),
  ).trim();

test("secret files are found in the first commit and in a merge, and a partial clone fetches none", async () => {
  const origin = scratch({ ".env": "A=1\n" });
  for (const command of [
    "init -b main",
    "add .",
    "commit -m one",
    "branch side",
    "mv .env .env.example",
    "commit -m two",
  ])
    git(origin, command);
  for (const command of ["switch side", "commit --allow-empty -m three", "switch main", "merge --no-commit side"])
    git(origin, command);
  writeFileSync(join(origin, "prod.env"), "A=2\n");
  for (const command of [
    "add .",
    "commit -m merge",
    "rm prod.env",
    "commit -m four",
    "config uploadpack.allowFilter true",
  ])
    git(origin, command);

  const clone = scratch();
  git(clone, `clone --filter=blob:none file://${origin} .`);
  const repository = new Repository({ state: scratch() } as Paths, await findProject(clone, env), env.PATH);
  const list = () => listSecretFileVersions(repository, [git(clone, "rev-parse HEAD")], new AbortController().signal);

  const versions = await list();
  expect(versions.map(({ path }) => path)).toEqual(["prod.env", ".env"]);
  expect(await repository.sizes(versions)).toEqual([Number.NaN, 4]);
  git(clone, "commit --allow-empty -m five");
  expect(await list()).toEqual(versions);
});
