import { z } from "zod";
import { importModule } from "../../base/import-module.ts";
import { isSecretOrEncrypted } from "../../workspace/snapshot/secret-files.ts";
import { examinePath, locateForReading, statLocation } from "./project-file.ts";
import { defineTool, ToolError } from "./tool.ts";

const MAX_MATCHES = 60;
const FLAGS =
  "--no-config --null --line-number --with-filename --hidden --smart-case --sort=path --max-columns=200 --max-columns-preview";
const ONE_LINE = "A pattern cannot span lines. Search for one of them.";
const NO_PLAIN_MATCH =
  "Nothing matches it as plain text, and it is no valid regular expression. Look-around and backreferences are not supported.";

export const searchTool = defineTool({
  name: "search",
  description: "Find the lines that match a regular expression, in the project or under a path.",
  schema: z.object({ pattern: z.string().min(1), path: z.string().optional() }),
  risk: "read_only",
  examine: examinePath,

  async run({ pattern, path = "." }, { workspace, signal }) {
    const location = locateForReading(workspace, path);
    if (!statLocation(location)) throw new ToolError(`${path} does not exist.`);

    const { rgPath } = await importModule<{ rgPath: string }>("@vscode/ripgrep");
    // ripgrep runs in the sandbox, because installed dependencies may only be mounted there.
    const flags = `${FLAGS} --glob='!.git'${location.isInstalled ? " --no-ignore" : ""}`;
    const ripgrep = (mode: string) =>
      workspace.run(
        `"$RIPGREP" ${flags} ${mode} --regexp="$PATTERN" -- "$TARGET" | head -c 10000; exit \${PIPESTATUS[0]}`,
        {
          readOnlyPaths: { RIPGREP: rgPath },
          env: { PATTERN: pattern, TARGET: location.path || "." },
          timeoutMs: 50_000,
          signal,
        },
      );

    // A pattern that is not a valid regular expression, such as `total(`, is searched for as plain text.
    let result = await ripgrep("");
    const isPlain = result.output.includes("regex parse error") && result.exitCode === 2;
    if (isPlain) result = await ripgrep("--fixed-strings");

    const found = [...result.output.matchAll(/^(?:\.\/)?(.*)\0(.*)$/gm)].filter(
      ([, file = ""]) => !isSecretOrEncrypted(workspace.config, file),
    );
    if (result.timedOut) throw new ToolError("The search took too long. Give a narrower path.");
    if (!found.length && result.exitCode === 2) {
      // ripgrep's own message recommends `--multiline`, which the model cannot pass.
      throw new ToolError(result.output.includes("--multiline") ? ONE_LINE : result.output.trim());
    }

    const lines = found.slice(0, MAX_MATCHES).map(([, file, match]) => `${file}:${match}`);
    if (found.length > MAX_MATCHES || Buffer.byteLength(result.output) > 9800)
      lines.push("[There are more. Narrow the pattern or the path.]");
    return lines.join("\n") || (isPlain ? NO_PLAIN_MATCH : "Nothing matches.");
  },
});
