import { expect, test } from "vitest";
import { eventually } from "../../../test/support/daemon.ts";
import { isRunning, uniqueSleep } from "../../../test/support/processes.ts";
import { scratch } from "../../../test/support/scratch.ts";
import { userGit } from "./git.ts";
import { findProject } from "./project.ts";

test("a git that hangs is ended with its children, at the time limit or on request", async () => {
  const sleep = uniqueSleep();
  const folder = scratch({ git: `#!/bin/sh\n${sleep} & wait\n` });
  const git = userGit(folder, { PATH: `${folder}:${process.env.PATH}` });

  await expect(git(["status"], { timeoutMs: 50 })).rejects.toThrow("git status failed: it did not finish in time");

  const stop = new AbortController();
  const stopped = git(["status"], { signal: stop.signal });
  await eventually(() => isRunning(sleep)).toBe(true);
  stop.abort(new Error("Cancelled"));
  await expect(stopped).rejects.toThrow("Cancelled");
  await eventually(() => isRunning(sleep)).toBe(false);
});

test("a missing git, and a worktree whose repository is gone, are not taken for a plain folder", async () => {
  const folder = scratch({ ".git": "gitdir: gone\n" });

  await expect(findProject(folder, { PATH: folder })).rejects.toThrow("Install git");
  await expect(findProject(folder, process.env)).rejects.toThrow("cannot be used as a project");
});
