// Formats a model's change with the project's own formatter, so that a long line does not cost an attempt.
import { ECOSYSTEMS } from "../../checks/ecosystems/index.ts";
import { isDependencyFile, isSettingsFile, isSourceFile, isTestFile } from "../../checks/file-kinds.ts";
import { shellQuote } from "../../checks/parsing/shell.ts";
import { createProjectFiles } from "../../checks/project-files.ts";
import { isCapHalt } from "../../state/queue/ending.ts";
import { isPlainMode, type TreeChange } from "../../workspace/git/repository.ts";
import { Workspace } from "../../workspace/workspace.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";
import type { AttemptPorts } from "../ports.ts";
import type { AttemptSpec } from "../spec.ts";
import { type Executor, isModelExecutor } from "./executor.ts";

const TIMEOUT_MS = 60_000;
/** More files would not fit on one command line. */
const MAX_FILES = 1000;

export const withFormatting =
  (executor: Executor): Executor =>
  async (spec, ports) => {
    const work = await executor(spec, ports);
    if (work.limit || !isModelExecutor(spec, ports)) return work;
    const tree = await formatChange(spec, work.tree, ports).catch((error: unknown) => {
      // The work is finished, so it is still judged if the time runs out now.
      if (isCapHalt(error)) return work.tree;
      throw error;
    });
    return { ...work, tree };
  };

/** Test data often has to keep its exact bytes. Settings are left out so that an attempt cannot choose what runs. */
const isFormattable = ({ path, after }: TreeChange) =>
  isPlainMode(after?.mode) && !isDependencyFile(path) && !isSettingsFile(path) && !isTestData(path);
const isTestData = (path: string) =>
  isTestFile(path) && (!isSourceFile(path) || /(^|\/)_*(testdata|fixtures?|snapshots)_*\//.test(path));

/** Returns the tree with its changed files formatted. */
export async function formatChange(spec: AttemptSpec, tree: string, ports: AttemptPorts): Promise<string> {
  if (spec.formatter === false || tree === spec.from) return tree;
  const { workspaceConfig } = await ports.install(spec.from);
  const { repository } = workspaceConfig;
  const base = spec.subtask?.base ?? spec.start;
  const changes = (await repository.changes(base, tree)).filter(isFormattable).slice(0, MAX_FILES);
  const format = (input: string, paths: string[]) => runFormatters(spec, workspaceConfig, input, paths, ports.deadline);

  const paths = changes.map(({ path }) => path);
  if (!(await findFormatCommands(spec, workspaceConfig, paths)).length) return tree;

  const formatted = await format(await repository.applyChanges(base, changes), paths);
  if (!formatted.length) return tree;

  // A file that was not formatted at the start stays as it is, because its new layout would hide the real change.
  const existing = new Set((await repository.entries(spec.start)).map(({ path }) => path));
  const old = await format(
    spec.start,
    formatted.map(({ path }) => path).filter((path) => existing.has(path)),
  );
  return repository.applyChanges(
    tree,
    formatted.filter(({ path }) => !old.some((change) => change.path === path)),
  );
}

/** Returns what the formatters change in these files. What they do to other files is dropped. */
async function runFormatters(
  spec: AttemptSpec,
  config: WorkspaceConfig,
  tree: string,
  files: string[],
  signal: AbortSignal,
): Promise<TreeChange[]> {
  const commands = files.length ? await findFormatCommands(spec, config, files) : [];
  if (!commands.length) return [];

  const result = await Workspace.with(config, tree, { purpose: "work", signal }, async (workspace) => {
    for (const command of commands) {
      // A formatter that was stopped may have written half of a file.
      if (
        (await workspace.run(command, { timeoutMs: TIMEOUT_MS, blank: config.secretFiles, signal })).exitCode === null
      )
        return tree;
    }
    return workspace.capture();
  });
  return (await config.repository.changes(tree, result)).filter(({ path, after }) => after && files.includes(path));
}

async function findFormatCommands({ formatter, start }: AttemptSpec, config: WorkspaceConfig, files: string[]) {
  const { repository, installed, env } = config;
  const project = createProjectFiles(repository, await repository.entries(start), installed, env);
  const found = formatter
    ? [{ command: formatter, accepts: /./ }]
    : await Promise.all(ECOSYSTEMS.map((ecosystem) => ecosystem.findFormatter?.(project)));

  return found.flatMap((each) => {
    const own = files.filter((path) => each?.accepts.test(path)).map((path) => shellQuote(`./${path}`));
    return each && own.length ? each.command.replaceAll("{files}", () => own.join(" ")) : [];
  });
}
