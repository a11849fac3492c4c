import { createHash } from "node:crypto";
import { mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import type { Workspace } from "../workspace/workspace.ts";
import { defineTool, wholeNumber } from "./tool.ts";

const DEFAULT_SECONDS = 120;
const LONGEST_SECONDS = 1800;

export const runCommand = (network: boolean) =>
  defineTool({
    name: "run_command",
    description: `Run a shell command at the project's root, with ${network ? "" : "no network and "}no input. It is stopped after ${DEFAULT_SECONDS} seconds unless timeout_seconds says otherwise.`,
    schema: z.object({ command: z.string().min(1).max(100_000), timeout_seconds: wholeNumber.optional() }),
    risk: "internal_draft",
    reachesOutside: (workspace) => network || workspace.site.sandbox.kind !== "bubblewrap",
    timeoutMs: (LONGEST_SECONDS + 10) * 1000,

    async run({ command, timeout_seconds: asked = DEFAULT_SECONDS }, { workspace, signal }) {
      const seconds = Math.min(asked, LONGEST_SECONDS);
      const spillTo = join(workspace.folder, "output");
      const result = await workspace.run(command, { timeoutMs: seconds * 1000, network, spillTo, signal });

      const kept = result.clipped && offerOutput(workspace, spillTo, command);
      const ending = result.timedOut
        ? `stopped after ${seconds} seconds`
        : `exit code ${result.exitCode ?? "none: it was killed"}`;
      return `${result.output.trimEnd()}\n[${ending}${kept ? `; more of the output is in ${kept}` : ""}]`.trimStart();
    },
  });

/** Moves the output to where every tool can read it, and where it is no part of the result. */
function offerOutput(workspace: Workspace, from: string, command: string): string | undefined {
  const path = `.git/output-${createHash("sha256").update(command).digest("hex").slice(0, 6)}.txt`;
  const place = workspace.locate(path);
  if (place?.path !== path) return undefined;

  mkdirSync(dirname(place.file), { recursive: true });
  renameSync(from, place.file);
  return path;
}
