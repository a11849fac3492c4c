import { existsSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../../../base/paths.ts";
import type { Ecosystem } from "../../ecosystem.ts";
import { joinPath } from "../../parsing/shell.ts";
import { ava } from "./ava.ts";
import { biome } from "./biome.ts";
import { bunTest } from "./bun.ts";
import { detectNode } from "./detect.ts";
import { eslint } from "./eslint.ts";
import { expandScripts } from "./expand.ts";
import { NODE_FILES } from "./files.ts";
import { findNodeFormatter } from "./formatter.ts";
import { nodeGuard } from "./guard.ts";
import { nodeInstaller } from "./install.ts";
import { jest } from "./jest.ts";
import { mocha } from "./mocha.ts";
import { nodeRunner } from "./node-runner.ts";
import { findPackageFolders } from "./packages.ts";
import { prettier } from "./prettier.ts";
import { tape } from "./tape.ts";
import { tsc } from "./tsc.ts";
import { vitest } from "./vitest.ts";

const PLUG_AND_PLAY = [
  ".pnp.cjs",
  ".pnp.loader.mjs",
  ".pnp.data.json",
  ".yarn/cache",
  ".yarn/unplugged",
  ".yarn/install-state.gz",
];

export const node: Ecosystem = {
  name: "node",
  detect: detectNode,
  expand: expandScripts,
  readers: [tsc, eslint, biome, prettier, vitest, jest, bunTest, nodeRunner, mocha, ava, tape],
  files: NODE_FILES,
  guard: nodeGuard,

  testRunners: [
    {
      pattern: /(?<![\w.-])(vitest|jest|mocha|ava|tape|(node|tsx) (.* )?--test)(?![\w.-])/,
      accepts: /([._-](test|spec)|(^|\/)(test(-[^/]*)?|(tests?|__tests__)\/(?!helper|util|setup)[^/]*))\.[cm]?[jt]sx?$/,
    },
  ],

  dependencyPaths(paths) {
    const folders = findPackageFolders(paths);
    const withYarn = folders.filter((folder) => paths.includes(joinPath(folder, "yarn.lock")));
    const yarnFiles = withYarn.flatMap((folder) => PLUG_AND_PLAY.map((name) => joinPath(folder, name)));

    // A project can commit Yarn's files, and then they are part of the tree.
    const untracked = yarnFiles.filter((file) => !paths.some((path) => isWithin(path, file)));
    return [...new Set([".", ...folders])].map((folder) => joinPath(folder, "node_modules")).concat(untracked);
  },

  installer: nodeInstaller,
  findFormatter: findNodeFormatter,

  env({ root, cache, env, installed }) {
    const modules = installed.filter((path) => /(^|\/)node_modules$/.test(path)).sort((a, b) => a.length - b.length);
    const programs = [...new Set(["node_modules", ...modules])].map((path) => join(root, path, ".bin"));

    // Corepack and Playwright find their downloads through XDG_CACHE_HOME. goald redirects that, so it names the user's
    // folders.
    const downloads = { COREPACK_HOME: ".cache/node/corepack", PLAYWRIGHT_BROWSERS_PATH: ".cache/ms-playwright" };
    const downloaded = Object.entries(downloads)
      .map(([name, path]) => [name, env[name] ?? join(env.HOME ?? "/", path)] as const)
      .filter(([, path]) => existsSync(path));

    return {
      PATH: [...programs, env.PATH].filter(Boolean).join(":"),
      npm_config_cache: join(cache, "npm"),
      npm_config_update_notifier: "false",
      npm_config_fund: "false",
      NO_UPDATE_NOTIFIER: "1",
      COREPACK_ENABLE_AUTO_PIN: "0",
      ...Object.fromEntries(downloaded),
    };
  },

  commandEnv: (run) => ({
    // Turbo and Nx would otherwise replay cached results instead of running the tools.
    TURBO_FORCE: "true",
    TURBO_ENV_MODE: "loose",
    NX_SKIP_NX_CACHE: "true",
    NX_DAEMON: "false",
    ...(!run.network && { npm_config_offline: "true", COREPACK_ENABLE_NETWORK: "0" }),
    // pnpm would first fetch the version of itself that the project names, and then reinstall a moved node_modules.
    pnpm_config_pm_on_fail: "ignore",
    pnpm_config_verify_deps_before_run: "false",
    // These are in capitals, because pnpm clears the lower-case ones for the scripts that it starts.
    ...(/\bpnpm\b/.test(run.command) && {
      NPM_CONFIG_MANAGE_PACKAGE_MANAGER_VERSIONS: "false",
      NPM_CONFIG_VERIFY_DEPS_BEFORE_RUN: "false",
    }),
  }),
};
