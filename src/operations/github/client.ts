// Calls GitHub's REST API through the user's own gh, which knows their login, host and proxy.
import { pickVariables } from "../../base/config/environment.ts";
import { UserError } from "../../base/errors.ts";
import { truncateMiddle } from "../../base/text.ts";
import { formatTime } from "../../base/units.ts";
import { runProcess } from "../../workspace/sandbox/process.ts";
import type { Caller } from "../caller.ts";
import { GITHUB_HOST, type HostedRepository } from "./repository.ts";

/** A request failed for a reason that may be temporary, such as an outage or a rate limit. */
export class GitHubError extends Error {
  readonly status: number | undefined;
  /** When the rate limit ends, if that was the reason. */
  readonly retryAt: number | undefined;

  constructor(message: string, status?: number, retryAt?: number) {
    super(message);
    this.status = status;
    this.retryAt = retryAt;
  }
}

const TIMEOUT_MS = 60_000;
const MAX_OUTPUT_LENGTH = 64 * 1024 * 1024;
const MAX_PAGES = 30;
/** GitHub asks for this wait after a rate limit that names no time. */
const DEFAULT_WAIT_MS = 60_000;
/** The user's other tools share the hourly limit, so polling stops before it is used up. */
const RESERVED_REQUESTS = 100;
const EXIT_NOT_FOUND = 127;
const NOT_LOGGED_IN = "gh is not logged in. Run `gh auth login`, or set GH_TOKEN.";
const NOT_INSTALLED =
  "gh, GitHub's command, is not installed. Get it from https://cli.github.com, then run `gh auth login`.";
/** These variables add colours or debug lines to gh's output, and debug lines can include a token. */
const VERBOSE_VARIABLES = /^(GH_FORCE_TTY|CLICOLOR_FORCE|GH_DEBUG|DEBUG)$/;

export class GitHub {
  readonly repository: HostedRepository;
  /** Set once few requests are left: the time at which the limit starts anew. */
  scarceUntil: number | undefined;
  private readonly caller: Caller;

  constructor(caller: Caller, repository: HostedRepository) {
    this.caller = caller;
    this.repository = repository;
  }

  /** Says why gh cannot serve this repository. A host other than github.com counts as GitHub if gh has a login for it. */
  async explainUnavailable(): Promise<string | undefined> {
    const { host } = this.repository;
    const { exitCode } = await this.runGh(["auth", "token", "--hostname", host]);
    if (exitCode === 0) return undefined;
    if (host !== GITHUB_HOST) return `${host} is not a GitHub host that gh is logged in to.`;
    if (exitCode === EXIT_NOT_FOUND) return NOT_INSTALLED;
    throw new UserError(NOT_LOGGED_IN);
  }

  /** `path` is relative to the repository, as in `pulls/12`. */
  async get<Value>(path: string): Promise<Value> {
    return JSON.parse((await this.request(this.toEndpoint(path))).body);
  }

  async send<Value>(method: "POST" | "PATCH", path: string, value: object): Promise<Value> {
    const flags = [`--method=${method}`, "--input=-"];
    return JSON.parse((await this.request(this.toEndpoint(path), flags, JSON.stringify(value))).body);
  }

  /** Reads every page. `key` names the list in a response that is an object. An empty page need not be the last. */
  async list<Item>(path: string, query: Record<string, string> = {}, key?: string): Promise<Item[]> {
    const items: Item[] = [];
    let next: string | undefined = this.toEndpoint(`${path}?${new URLSearchParams({ ...query, per_page: "100" })}`);
    for (let page = 0; next; page++) {
      if (page === MAX_PAGES) throw new UserError(`GitHub has more than the limit of ${MAX_PAGES} pages for ${path}.`);
      const { body, header } = await this.request(next);
      items.push(...(key ? JSON.parse(body)[key] : JSON.parse(body)));
      next = /<(https?:[^>]+)>; rel="next"/.exec(header("link") ?? "")?.[1];
    }
    return items;
  }

  /** Reads a log. Newer versions of gh print one with colours only if asked to, and older ones lack that flag. */
  async getText(path: string): Promise<string> {
    const flag = "--allow-escape-sequences";
    const { stdout: help = "" } = await this.runGh(["api", "--help"]);
    return (await this.request(this.toEndpoint(path), help.includes(flag) ? [flag] : [])).body;
  }

  private toEndpoint(path: string): string {
    return `repos/${this.repository.name}/${path}`;
  }

  private async request(endpoint: string, flags: string[] = [], input?: string) {
    const args = ["api", `--hostname=${this.repository.host}`, "--include", ...flags, endpoint];
    const { exitCode, timedOut, output, stdout = "" } = await this.runGh(args, input);
    const [, head = "", body = ""] = /^(.*?)\r?\n\r?\n(.*)$/s.exec(stdout) ?? [];
    const header = (name: string) => new RegExp(`^${name}: (.*)$`, "im").exec(head)?.[1];
    const status = Number(/^HTTP\S+ (\d+)/.exec(head)?.[1]) || undefined;

    const remaining = Number(header("x-ratelimit-remaining"));
    const resetAt = Number(header("x-ratelimit-reset")) * 1000;
    if (remaining < RESERVED_REQUESTS && resetAt) this.scarceUntil = resetAt;
    if (exitCode === 0) return { body, header };

    if (exitCode === EXIT_NOT_FOUND) throw new UserError(NOT_INSTALLED);
    if (status === 401 || (!status && output.includes("gh auth login"))) throw new UserError(NOT_LOGGED_IN);
    const retryAfterMs = Number(header("retry-after")) * 1000;
    if (status === 429 || (status === 403 && (retryAfterMs || remaining === 0 || /rate limit/i.test(body)))) {
      const named = retryAfterMs ? Date.now() + retryAfterMs : remaining === 0 && resetAt;
      const retryAt = named && named > Date.now() ? named : Date.now() + DEFAULT_WAIT_MS;
      throw new GitHubError(`GitHub's rate limit is reached. Try again after ${formatTime(retryAt)}.`, status, retryAt);
    }
    // The reason for a refused value is only in the response.
    const why = timedOut ? "it did not finish in time" : `${output.trim()}${status === 422 ? ` ${body}` : ""}`;
    throw new GitHubError(
      `The request for ${endpoint.replace(/\?.*/, "")} failed: ${truncateMiddle(why, 1000)}`,
      status,
    );
  }

  private runGh(args: string[], input?: string) {
    const { env, signal } = this.caller;
    return runProcess(["gh", ...args], {
      cwd: "/",
      env: {
        ...pickVariables(env, (name) => !VERBOSE_VARIABLES.test(name)),
        GH_PROMPT_DISABLED: "1",
        GH_NO_UPDATE_NOTIFIER: "1",
      },
      timeoutMs: TIMEOUT_MS,
      keepStdout: MAX_OUTPUT_LENGTH,
      signal,
      input,
    });
  }
}

/** For `.catch()`: gives `fallback` if GitHub has no such thing, and rethrows any other error. */
export const onNotFound =
  <Value>(fallback: Value) =>
  (error: unknown): Value => {
    if (error instanceof GitHubError && (error.status === 404 || error.status === 410)) return fallback;
    throw error;
  };
