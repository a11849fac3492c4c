// Reads what a pull request asks of its author: failed checks, and the comments of people with write access.
import { stripVTControlCharacters } from "node:util";
import { truncateMiddle } from "../../../base/text.ts";
import { type GitHub, onNotFound } from "../../github/client.ts";
import { withoutHiddenText } from "../../github/issues.ts";
import { isOwnComment, type Pull } from "../../github/pulls.ts";

export interface Feedback {
  /** Identifies it among those that have been handled. */
  key: string;
  /** Fetches its text, which for a log takes another request. */
  read(): Promise<string>;
}

interface CheckRun {
  id: number;
  name: string;
  status: string;
  conclusion: string | null;
  completed_at: string | null;
  app: { slug?: string } | null;
  output: Record<"title" | "summary" | "text", string | null>;
}

interface CommitStatus {
  context: string;
  state: string;
  description: string | null;
  updated_at: string;
}

/** A comment on the conversation, on a line, or the text of a review. */
interface Comment {
  id: number;
  body?: string | null;
  user: { login: string; type: string } | null;
  /** Only reviews have it. */
  state?: string;
  path?: string;
  line?: number | null;
  diff_hunk?: string;
}

const MAX_LOG_LENGTH = 6000;
const MAX_COMMENT_LENGTH = 4000;
const MAX_LOGS = 3;
/** A check that waits for a person, or for a runner that is gone, may never end. */
const MAX_WAIT_FOR_CHECKS_MS = 3_600_000;
const QUOTED_HUNK_LINES = 4;

/** The checks that failed on the pull request's last commit, and whether to wait for others that have not ended. */
export async function readChecks(github: GitHub, { head }: Pull): Promise<{ failed: Feedback[]; isWaiting: boolean }> {
  const runs = await github.list<CheckRun>(`commits/${head.sha}/check-runs`, {}, "check_runs");
  const statuses = await github.list<CommitStatus>(`commits/${head.sha}/status`, {}, "statuses");
  const toFeedback = (name: string, readDetails: () => Promise<string>) => ({
    key: `check ${head.sha} ${name}`,
    read: async () => `The check "${name}" failed.\n${await readDetails()}`.trim(),
  });

  const failedRuns = runs.filter(({ conclusion }) => conclusion === "failure" || conclusion === "timed_out");
  const failedStatuses = statuses.filter(({ state }) => state === "failure" || state === "error");
  const isRunning =
    runs.some(({ status }) => status !== "completed") || statuses.some(({ state }) => state === "pending");
  const failedAt = [...failedRuns.map((run) => run.completed_at), ...failedStatuses.map((status) => status.updated_at)];
  return {
    failed: [
      ...failedRuns.map((run, index) =>
        toFeedback(run.name, async () => (index < MAX_LOGS ? readLog(github, run) : "")),
      ),
      ...failedStatuses.map(({ context, description }) => toFeedback(context, async () => description ?? "")),
    ],
    isWaiting: isRunning && !failedAt.some((time) => Date.parse(time ?? "") < Date.now() - MAX_WAIT_FOR_CHECKS_MS),
  };
}

/** The part of a job's log that ends at its last error. Only GitHub Actions has logs, and other services give a summary. */
async function readLog(github: GitHub, { id, app, output }: CheckRun): Promise<string> {
  const log = app?.slug === "github-actions" && (await github.getText(`actions/jobs/${id}/logs`).catch(onNotFound("")));
  if (!log)
    return truncateMiddle([output.title, output.summary, output.text].filter(Boolean).join("\n"), MAX_LOG_LENGTH);

  const lines = stripVTControlCharacters(log)
    .replace(/^\uFEFF?\d{4}-\S+Z /gm, "")
    .split(/\r?\n/);
  const lastError = lines.findLastIndex((line) => line.startsWith("##[error]"));
  return lines
    .slice(0, lastError < 0 ? undefined : lastError + 1)
    .join("\n")
    .slice(-MAX_LOG_LENGTH);
}

/** The comments that are not among `handled`. `ignored` has the keys of those whose authors lack write access. */
export async function readComments(
  github: GitHub,
  { number }: Pull,
  handled: string[],
): Promise<{ found: Feedback[]; ignored: string[] }> {
  const sources = {
    review: `pulls/${number}/reviews`,
    line: `pulls/${number}/comments`,
    comment: `issues/${number}/comments`,
  };
  const access = new Map<string, boolean>();
  const found: Feedback[] = [];
  const ignored: string[] = [];

  for (const [kind, path] of Object.entries(sources)) {
    for (const comment of await github.list<Comment>(path)) {
      const key = `${kind} ${comment.id}`;
      const { user, state, body } = comment;
      const isRequest = !state || state === "CHANGES_REQUESTED" || state === "COMMENTED";
      if (!user || user.type === "Bot" || !isRequest || handled.includes(key)) continue;
      if (!body || isOwnComment(body) || !withoutHiddenText(body)) continue;

      if (!access.has(user.login)) access.set(user.login, await hasWriteAccess(github, user.login));
      if (access.get(user.login)) found.push({ key, read: async () => formatComment(comment) });
      else ignored.push(key);
    }
  }
  return { found, ignored };
}

/** A comment's own `author_association` does not tell, because members and collaborators may have only read access. */
async function hasWriteAccess(github: GitHub, login: string): Promise<boolean> {
  const { permission } = await github
    .get<{ permission: string }>(`collaborators/${encodeURIComponent(login)}/permission`)
    .catch(onNotFound({ permission: "none" }));
  return permission === "admin" || permission === "write";
}

function formatComment({ user, body, path, line, diff_hunk: hunk }: Comment): string {
  const place = path ? ` on ${path}${line ? `:${line}` : ""}` : "";
  const code = hunk
    ? `\nThe comment is on the last of these lines:\n${hunk.split("\n").slice(-QUOTED_HUNK_LINES).join("\n")}`
    : "";
  return truncateMiddle(
    `${user?.login} commented${place}:\n${withoutHiddenText(body ?? "")}${code}`,
    MAX_COMMENT_LENGTH,
  );
}
