import { pickVariables } from "../../base/config/environment.ts";
import type { GitRemote } from "../../workspace/git/remote.ts";
import { runProcess } from "../../workspace/sandbox/process.ts";
import type { Caller } from "../caller.ts";

export interface HostedRepository {
  host: string;
  /** As in `owner/name`. */
  name: string;
}

export const GITHUB_HOST = "github.com";

/** Reads a remote's address. Undefined for a folder. */
export function parseRemoteAddress(address: string): HostedRepository | undefined {
  const form =
    /^(?:[a-z+]+:\/\/(?:[^/]*@)?(\w[\w.-]*)(?::\d+)?\/|(?:[^/@]+@)?(\w[\w.-]*):\/?)((?:[\w.~-]+\/)+[\w.-]+?)(?:\.git)?\/?$/i;
  const [, inUrl, inShortForm, name] = form.exec(address) ?? [];
  const host = (inUrl ?? inShortForm)?.toLowerCase();
  if (!host || !name) return undefined;
  // `github.com-work` is the usual name of an alias in an ssh config.
  return { host: /^(ssh\.|www\.)?github\.com(-[\w-]+)?$/.test(host) ? GITHUB_HOST : host, name };
}

/** Reads the address of an issue or a pull request. */
export function parseItemUrl(url: string): { repository: HostedRepository; number: number } | undefined {
  const [, host, name, number] =
    /^https?:\/\/(?:www\.)?([\w.-]+)\/([\w.-]+\/[\w.-]+)\/(?:issues|pull)\/(\d+)(?:[/?#].*)?$/i.exec(url) ?? [];
  return host && name ? { repository: { host: host.toLowerCase(), name }, number: Number(number) } : undefined;
}

/** The repository that a remote stands for. A host without a dot is looked up in the user's ssh config. */
export async function findHostedRepository(
  { env, signal }: Caller,
  remote: GitRemote,
): Promise<HostedRepository | undefined> {
  const found = (await remote.addresses()).map(parseRemoteAddress).find(Boolean);
  if (!found || found.host.includes(".")) return found;

  const options = { cwd: "/", env: pickVariables(env, () => true), timeoutMs: 10_000, signal };
  const { output } = await runProcess(["ssh", "-G", found.host], options);
  return parseRemoteAddress(`${/^hostname (\S+)/m.exec(output)?.[1] ?? found.host}:${found.name}`);
}
