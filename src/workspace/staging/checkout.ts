import { type Git, privateGit } from "../git/git.ts";
import type { Project } from "../git/project.ts";
import type { Repository } from "../git/repository.ts";
import { type Conversion, type GitFilter, type GitSetting, settingsAsEnv } from "./conversion.ts";

/** These settings describe the disk of the user's checkout, so they do not apply to a workspace. */
const DISK_SETTINGS = ["core.filemode", "core.symlinks", "core.ignorecase", "core.precomposeunicode"];

/** A folder of files with a git that uses goald's own objects and index, but converts files as the user's git does. */
export interface Checkout {
  git: Git;
  root: string;
  repository: Repository;
  conversion: Conversion;
  /**
   * The environment for git commands that store files. Without it, git stores a file unfiltered if an optional filter
   * fails.
   */
  strictEnv: NodeJS.ProcessEnv;
  /** The environment for git commands that should run no filter. */
  filterlessEnv: NodeJS.ProcessEnv;
}

interface CheckoutOptions {
  root: string;
  index: string;
  env: NodeJS.ProcessEnv;
  isOnUsersDisk?: boolean;
  /**
   * Whether Git LFS may download files. If not, a file that the user has not downloaded stays a pointer, as in their
   * checkout.
   */
  mayDownload?: boolean;
}

const NO_DOWNLOADS: GitSetting[] = [
  ["lfs.url", "file:///dev/null"],
  ["lfs.skipdownloaderrors", "true"],
];

export function openCheckout(
  repository: Repository,
  all: Conversion,
  { root, index, env, mayDownload, isOnUsersDisk = root === repository.project.root }: CheckoutOptions,
): Checkout {
  const { project, gitDir } = repository;
  const core = Object.entries(all.core).filter(([key]) => isOnUsersDisk || !DISK_SETTINGS.includes(key));
  const conversion = { ...all, core: Object.fromEntries(core) };
  const filters = Object.entries(conversion.filters);
  const settings = [
    ...core,
    ...(mayDownload ? [] : NO_DOWNLOADS),
    ...filters.flatMap(([name, filter]) => filterSettings(name, filter, project)),
  ];
  const strict = filters.flatMap(([name, { clean, process }]) =>
    clean || process ? [[`filter.${name}.required`, "true"] satisfies GitSetting] : [],
  );

  // Filters need the user's environment to find their programs and keys.
  const inherited = project.git ? Object.entries(env).filter(([name]) => !name.startsWith("GIT_")) : [];
  const extra = { ...Object.fromEntries(inherited), ...settingsAsEnv(settings) };
  const git = privateGit(gitDir, env.PATH, { tree: root, index }, extra);
  const strictEnv = settingsAsEnv([...settings, ...strict]);
  return { git, root, repository, conversion, strictEnv, filterlessEnv: settingsAsEnv(core) };
}

/** Quotes a path for a filter's shell command. In a per-file filter, git expands `%` first, so that is doubled. */
const quoteForFilter = (path: string, isPerFile: boolean) =>
  `'${path.replaceAll("'", "'\\''").replaceAll("%", isPerFile ? "%%" : "%")}'`;

function filterSettings(name: string, { required, ...commands }: GitFilter, { root, git }: Project): GitSetting[] {
  const settings = Object.entries(commands).map(([part, command]): GitSetting => {
    const isPerFile = part !== "process";
    // A filter runs outside the sandbox. So it runs in the user's checkout, where it cannot load a script that a model
    // wrote. Git LFS is the exception: it must run next to the files, because it cuts its input to the size of the file
    // on disk.
    const enter =
      name === "lfs"
        ? `export GIT_DIR=${quoteForFilter(git?.folder ?? "", isPerFile)}`
        : `cd ${quoteForFilter(root, isPerFile)} || exit; unset GIT_DIR GIT_WORK_TREE`;
    const unset = "unset GIT_INDEX_FILE GIT_CONFIG_GLOBAL GIT_CONFIG_NOSYSTEM GIT_LITERAL_PATHSPECS";
    return [`filter.${name}.${part}`, `${enter}; ${unset}; ${command}`];
  });
  if (required) settings.push([`filter.${name}.required`, required]);
  return settings;
}
