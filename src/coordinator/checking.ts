import { statSync } from "node:fs";
import { join } from "node:path";
import { findCheckResult, keepCheckResult } from "../cache/check-results.ts";
import { type Check, type CheckResult, isMet, problemsOf } from "../checks/check.ts";
import { describeReaderError } from "../checks/conclusive.ts";
import { runCheck } from "../checks/run-check.ts";
import type { Environment } from "../config/environment.ts";
import { version } from "../config/package-files.ts";
import { digest } from "../config/paths.ts";
import type { CheckOptions, CheckPorts } from "../executors/executor.ts";
import type { Store } from "../store/store.ts";
import type { Event, Phase } from "../trace/event.ts";
import type { Site } from "../workspace/site.ts";
import type { Records } from "./records.ts";
import type { Remote } from "./remote.ts";

export interface CheckHost extends Pick<Records, "write" | "record" | "redact"> {
  store: Store;
  secrets: Environment;
  /** Whose results these are. Under one owner, a check runs once on a tree, across restarts too. */
  owner: string;
  /** Whether a baseline may come from another owner's run on the same tree in the same environment. */
  mayBorrow: boolean;
  signals: Record<"start" | "change", AbortSignal>;
  remote?: Remote;
}

/** The `check` port. */
export function checker(host: CheckHost, start: string, install: CheckPorts["install"]) {
  const { store, secrets, record, owner, remote } = host;
  const seen = new Map<string, CheckResult>();

  async function resultOf(check: Check, tree: string, options: CheckOptions = {}): Promise<CheckResult> {
    const ownKey = keyOf(owner, check, tree, options);
    const known = seen.get(ownKey);
    if (known && !options.again) return known;

    const { site } = await install(tree);
    const phase = options.phase ?? (tree === start ? "start" : "change");
    const sharedKey = isRepeatable(check) && !remote ? keyOf(environmentOf(site), check, tree, options) : undefined;
    // No key holds all that a check depends on. A stale result must not prove a goal, meet it or excuse a failure, so
    // only passes are shared, and only with checks that the goal does not aim at.
    const mayBorrow = host.mayBorrow && phase === "start" && check.role === "watched";
    const borrow = () => (mayBorrow && sharedKey ? findCheckResult(store, sharedKey) : undefined);

    const stored = options.again ? undefined : (findCheckResult(store, ownKey) ?? borrow());
    const result = stored ?? (await run(check, site, tree, phase));
    seen.set(ownKey, result);

    host.write(() => {
      keepCheckResult(store, ownKey, result);
      if (sharedKey && !stored && isCleanPass(result)) keepCheckResult(store, sharedKey, result);
      if (result.readerError && !stored)
        record({ type: "warning", message: `\`${check.command}\` ${describeReaderError(result.readerError)}.` });
      record(finished(check, result, phase, Boolean(stored)));
    });
    return result;
  }

  async function run(check: Check, site: Site, tree: string, phase: Phase): Promise<CheckResult> {
    record({ type: "check.started", name: check.name, command: check.command, phase });

    const isBeforeWork = phase === "start" || phase === "canary";
    const signal = isBeforeWork ? host.signals.start : host.signals.change;
    const running = remote ? remote.check(check, tree, signal) : runCheck(check, { site, tree, secrets, signal });
    return host.redact(await running);
  }

  return { check: resultOf, known: (check: Check, tree: string) => findCheckResult(store, keyOf(owner, check, tree)) };
}

const keyOf = (context: unknown, check: Check, tree: string, { phase, repeat }: CheckOptions = {}) =>
  digest(JSON.stringify([context, tree, check.command, phase, repeat]));

const isCleanPass = ({ passed, empty, readerError }: CheckResult) => passed && !empty && !readerError;

const finished = (check: Check, result: CheckResult, phase: Phase, cached: boolean): Event => ({
  type: "check.finished",
  name: check.name,
  kind: check.kind,
  phase,
  aimed: check.role !== "watched" && (phase === "start" || phase === "change"),
  cached,
  passed: isMet(check, result),
  problems: problemsOf(check, result).length,
  durationMs: result.durationMs,
});

/** A check that can see the network or the shell's variables depends on more than any key can hold. */
const isRepeatable = (check: Check) => !check.adHoc && !check.network && !check.env.length;

/** Installing or upgrading anything adds or replaces an entry in one of these folders, which changes its time. */
function environmentOf({ repository, sandbox, env, installed, readable }: Site): unknown {
  const inner = [".package-lock.json", ".modules.yaml", ".bin", "bin"];
  const folders = [
    ...(env.PATH ?? "").split(":"),
    ...installed.flatMap(({ from }) => [from, ...inner.map((name) => join(from, name))]),
  ];
  const times = folders.map((folder) => {
    try {
      return statSync(folder).ctimeMs;
    } catch {
      return null;
    }
  });
  return [version(), repository.project.root, sandbox, env, installed, readable, times];
}
