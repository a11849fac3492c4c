import { cpSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { removeFolder } from "../../base/remove-folder.ts";
import { type App, createApp } from "../../operations/app.ts";
import type { Caller } from "../../operations/caller.ts";
import { stopDaemon } from "../../operations/daemon-client/lifecycle.ts";
import { userGit } from "../../workspace/git/git.ts";
import { type ScratchDaemon, startDaemonInProcess, startDaemonProcess } from "./daemon.ts";
import type { Scenario } from "./format.ts";
import { ScriptedModel } from "./model.ts";

/** A temporary home, project, state folder, model and daemon, so that a scenario uses nothing of the user's. */
export interface ScenarioEnvironment {
  app: App;
  /** Its folder is the temporary project. */
  caller: Caller;
  home: string;
  model: ScriptedModel;
  daemon: ScratchDaemon;
}

interface EnvironmentOptions {
  scenario: Scenario;
  /** The files that the project starts with. */
  repo: string;
  hasSandbox: boolean;
  path: string | undefined;
  signal: AbortSignal;
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

export async function withScenarioEnvironment<Result>(
  options: EnvironmentOptions,
  work: (environment: ScenarioEnvironment) => Promise<Result>,
): Promise<Result> {
  const { scenario, signal } = options;
  const root = realpathSync(mkdtempSync(join(tmpdir(), "goal-")));
  const [home, folder] = [join(root, "home"), join(root, "project")];
  const model = new ScriptedModel();
  let environment: ScenarioEnvironment | undefined;

  try {
    await model.listen();
    const env = {
      // The sandbox replaces /tmp but shows the folders on the PATH. Listing this home there makes it as visible as a
      // real one.
      PATH: [dirname(process.execPath), options.path, home].join(":"),
      HOME: home,
      GOAL_HOME: join(root, "state"),
      GOAL_MODEL: "openai-chat/scripted",
      OPENAI_BASE_URL: `${model.url}/v1`,
      OPENAI_API_KEY: "scripted-key-0123456789",
    };
    const settings = { sandbox: options.hasSandbox ? "require" : "off", memory: { holdout: 0 }, ...scenario.settings };
    writeFiles(root, { "state/config.yaml": JSON.stringify(settings).replaceAll("{{host}}", new URL(model.url).host) });
    writeFiles(home, { ".gitconfig": "[user]\nname = goald\nemail = goald@localhost\n", ...scenario.home });

    cpSync(options.repo, folder, { recursive: true });
    for (const args of [["init"], ["add", "--all"], ["commit", "--message=Start"]]) await userGit(folder, env)(args);

    const app = createApp(env);
    const caller: Caller = { folder, env, signal, warn() {} };
    const needsRestart = scenario.steps.some((step) => step.do === "restart");
    environment = {
      app,
      caller,
      home,
      model,
      daemon: await (needsRestart ? startDaemonProcess(app.paths, caller) : startDaemonInProcess(caller)),
    };
    model.onCrash = async () => environment?.daemon.crash();
    return await work(environment);
  } finally {
    if (environment) {
      await environment.daemon.stop();
      // An operation that finds no daemon, as after Ctrl-C, starts one. Stop that too.
      await stopDaemon(environment.app.paths);
      environment.app.store.close();
    }
    model.close();
    await removeFolder(root);
  }
}
