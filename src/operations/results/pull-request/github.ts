import { pickVariables } from "../../../base/config/environment.ts";
import { UserError } from "../../../base/errors.ts";
import { truncateMiddle } from "../../../base/text.ts";
import { runProcess } from "../../../workspace/sandbox/process.ts";
import type { Caller } from "../../caller.ts";

export interface GitHubPullRequest {
  url: string;
  status: "open" | "merged" | "closed";
}

export interface PullRequestBranches {
  branch: string;
  base: string;
}

/** gh failed for a reason that may be temporary, such as an outage. */
export class GhError extends Error {}

const GH_TIMEOUT_MS = 60_000;
const MAX_OUTPUT_BYTES = 1024 * 1024;
const EXIT_NOT_LOGGED_IN = 4;
const EXIT_NOT_FOUND = 127;
/** These variables add colours or debug lines to gh's output, and debug lines can include a token. */
const VERBOSE_VARIABLES = /^(GH_FORCE_TTY|CLICOLOR_FORCE|GH_DEBUG|DEBUG)$/;

/** Converts a remote's URL to gh's `[HOST/]OWNER/REPO` form. */
export function parseRepositoryName(address: string): string | undefined {
  const form =
    /^(?:[a-z+]+:\/\/(?:[^/]*@)?([\w.-]+)(?::\d+)?\/|(?:[^/@]+@)?([\w.-]+):\/?)([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/i;
  const [, inUrl, inShortForm, name] = form.exec(address) ?? [];
  const host = inUrl ?? inShortForm;
  if (!host) return undefined;

  // Hosts such as `work` and `github.com-work` are aliases from the user's ssh config.
  if (/^(ssh\.|www\.)?github\.com(-[\w-]+)?$/i.test(host)) return `github.com/${name}`;
  return host.includes(".") ? `${host}/${name}` : name;
}

/** The pull requests of one repository, through the user's own gh. */
export class GitHub {
  private readonly caller: Caller;
  private readonly project: string;
  private readonly repository: string | undefined;

  /** With no `repository`, gh works it out from the project's remotes. */
  constructor(caller: Caller, project: string, repository: string | undefined) {
    this.caller = caller;
    this.project = project;
    this.repository = repository;
  }

  /**
   * Finds the branch's pull request, preferring an open one. Those from a fork's branch of the same name are ignored.
   */
  async find({ branch, base }: PullRequestBranches): Promise<GitHubPullRequest | undefined> {
    const fields = "--json=url,state,isCrossRepository";
    const output = await this.runPrCommand(["list", `--head=${branch}`, `--base=${base}`, "--state=all", fields]);
    const listed: { url: string; state: string; isCrossRepository: boolean }[] = JSON.parse(output);

    const sameRepository = listed.filter(({ isCrossRepository }) => !isCrossRepository);
    const found = sameRepository.find(({ state }) => state === "OPEN") ?? sameRepository[0];
    return found && { url: found.url, status: found.state.toLowerCase() as GitHubPullRequest["status"] };
  }

  async create(
    wanted: PullRequestBranches & { title: string; body: string; draft?: boolean },
  ): Promise<GitHubPullRequest> {
    const { branch, base, title, body, draft } = wanted;
    const flags = [`--head=${branch}`, `--base=${base}`, `--title=${title}`, "--body-file=-"];
    try {
      const output = await this.runPrCommand(["create", ...flags, ...(draft ? ["--draft"] : [])], body);
      const url = output.match(/^https?:\/\/\S+$/gm)?.at(-1);
      if (!url) throw new GhError("gh pr create printed no address.");
      return { url, status: "open" };
    } catch (error) {
      // The pull request may exist anyway, if the response was lost or another process created it first.
      const found = await this.find(wanted).catch(() => undefined);
      if (!found) throw error;
      return found;
    }
  }

  private async runPrCommand(args: string[], input?: string): Promise<string> {
    const { env, signal } = this.caller;
    const command = ["gh", "pr", ...args, ...(this.repository ? [`--repo=${this.repository}`] : [])];
    const {
      exitCode,
      timedOut,
      output,
      stdout = "",
    } = await runProcess(command, {
      cwd: this.project,
      env: {
        ...pickVariables(env, (name) => !VERBOSE_VARIABLES.test(name)),
        GH_PROMPT_DISABLED: "1",
        GH_NO_UPDATE_NOTIFIER: "1",
      },
      timeoutMs: GH_TIMEOUT_MS,
      keepStdout: MAX_OUTPUT_BYTES,
      signal,
      input,
    });

    if (exitCode === 0) return stdout;
    if (exitCode === EXIT_NOT_FOUND)
      throw new UserError(
        "gh, GitHub's command, is not installed. Get it from https://cli.github.com, then: gh auth login",
      );
    if (exitCode === EXIT_NOT_LOGGED_IN || output.includes("HTTP 401"))
      throw new UserError("gh is not logged in. Run `gh auth login`, or set GH_TOKEN.");
    throw new GhError(
      `gh pr ${args[0]} failed: ${timedOut ? "it did not finish in time" : truncateMiddle(output.trim(), 1000)}`,
    );
  }
}
