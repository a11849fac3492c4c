import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { groupBy } from "../../base/group-by.ts";
import { importModule } from "../../base/import-module.ts";
import { truncateEnd } from "../../base/text.ts";
import { formatCount } from "../../base/units.ts";
import { isSecretOrEncrypted } from "../../workspace/snapshot/secret-files.ts";
import { createFileFilter, examinePath, locateForReading, statLocation } from "./project-file.ts";
import { booleanSchema, defineTool, ToolError } from "./tool.ts";

const MAX_MATCHES = 60;
const MAX_FILES = 100;
const MAX_OTHER_FILES = 15;
const MAX_CONTEXT = 20;
const MAX_LENGTH = 12_000;
const MAX_LINE_LENGTH = 200;
/** Matches beyond this much output are not counted. */
const MAX_OUTPUT_BYTES = 8_000_000;
const FLAGS =
  "--no-config --null --line-number --with-filename --hidden --smart-case --sort=path --max-columns=800 --max-columns-preview";
const ONE_LINE = "A pattern cannot span lines. Search for one of them.";
const NO_PLAIN_MATCH =
  "Nothing matches it as plain text, and it is no valid regular expression. Look-around and backreferences are not supported.";

/** A matching line, or one of the lines around it. */
interface FoundLine {
  file: string;
  number: number;
  isMatch: boolean;
  text: string;
}

export const searchTool = defineTool({
  name: "search",
  description:
    "Find the lines that match a regular expression, in the project or under a path. context adds that many lines around each.",
  schema: z.object({
    pattern: z.string().min(1),
    path: z.string().optional(),
    context: z.coerce.number().int().min(0).optional(),
    files_only: booleanSchema.optional(),
  }),
  risk: "read_only",
  examine: examinePath,

  async run({ pattern, path = ".", context = 0, files_only: isFilesOnly }, { workspace, permissions, signal }) {
    const location = locateForReading(workspace, path);
    if (!statLocation(location)) throw new ToolError(`${path} does not exist.`);

    const { rgPath } = await importModule<{ rgPath: string }>("@vscode/ripgrep");
    const around = isFilesOnly ? 0 : Math.min(context, MAX_CONTEXT);
    const flags = `${FLAGS} --context=${around} --glob='!.git'${location.isInstalled ? " --no-ignore" : ""}`;
    const spillTo = join(workspace.folder, "matches");
    // ripgrep runs in the sandbox, because installed dependencies may only be mounted there.
    const ripgrep = (mode: string) =>
      workspace.run(
        `"$RIPGREP" ${flags} ${mode} --regexp="$PATTERN" -- "$TARGET" | head -c ${MAX_OUTPUT_BYTES}; exit \${PIPESTATUS[0]}`,
        {
          readOnlyPaths: { RIPGREP: rgPath },
          env: { PATTERN: pattern, TARGET: location.path || "." },
          timeoutMs: 50_000,
          spillTo,
          signal,
        },
      );

    // A pattern that is not a valid regular expression, such as `total(`, is searched for as plain text.
    let result = await ripgrep("");
    const isPlain = result.output.includes("regex parse error") && result.exitCode === 2;
    if (isPlain) result = await ripgrep("--fixed-strings");
    if (result.timedOut) throw new ToolError("The search took too long. Give a narrower path.");

    const output = readFileSync(spillTo);
    const found = [...String(output).matchAll(/^(?:\.\/)?(.*)\0(\d+)([:-])(.*)$/gm)].map(
      ([, file = "", number, mark, text = ""]): FoundLine => ({
        file,
        number: Number(number),
        isMatch: mark === ":",
        text: truncateEnd(text, MAX_LINE_LENGTH),
      }),
    );
    const isPermitted = createFileFilter("search", path, workspace, permissions);
    const lines = [...groupBy(found, ({ file }) => file)].flatMap(([file, own]) =>
      isSecretOrEncrypted(workspace.config, file) || !isPermitted(file) ? [] : own,
    );
    if (!lines.length && result.exitCode === 2) {
      // ripgrep's own message recommends `--multiline`, which the model cannot pass.
      throw new ToolError(result.output.includes("--multiline") ? ONE_LINE : result.output.trim());
    }
    if (!lines.length) return isPlain ? NO_PLAIN_MATCH : "Nothing matches.";

    const atLeast = output.length >= MAX_OUTPUT_BYTES ? "more than " : "";
    const counts = countByFile(lines);
    const totals = `${atLeast}${formatCount(lines.filter(({ isMatch }) => isMatch).length, "matching line")} in ${formatCount(counts.length, "file")}`;
    if (isFilesOnly) return [...counts.slice(0, MAX_FILES), `[${totals}]`].join("\n");
    return formatLines(lines, totals);
  },
});

/** Lists files as `path (matches)`, those with the most matches first. */
const countByFile = (lines: FoundLine[]) =>
  [...groupBy(lines, ({ file, isMatch }) => (isMatch ? file : undefined))]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([file, { length }]) => `${file} (${length})`);

function formatLines(lines: FoundLine[], totals: string): string {
  let [text, matches, shown] = ["", 0, 0];
  for (const { file, number, isMatch, text: line } of lines) {
    if (text.length > MAX_LENGTH || (isMatch && matches === MAX_MATCHES)) break;
    const previous = lines[shown - 1];
    const followsGap = previous && (previous.file !== file || previous.number !== number - 1);
    if (followsGap && !(isMatch && previous.isMatch)) text += "--\n";
    text += isMatch ? `${file}:${number}:${line}\n` : `${number}-${line}\n`;
    matches += Number(isMatch);
    shown++;
  }

  const others = countByFile(lines.slice(shown));
  if (!others.length) return `${text}[${totals}]`;
  const named = others.slice(0, MAX_OTHER_FILES).join(", ") + (others.length > MAX_OTHER_FILES ? ", …" : "");
  return `${text}[These are ${matches} of ${totals}. There are more in ${named}]`;
}
