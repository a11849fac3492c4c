import { NotFoundError, UserError } from "../../base/errors.ts";
import { truncateMiddle } from "../../base/text.ts";
import type { GoalRequest } from "../../state/queue/goal.ts";
import type { Project } from "../../workspace/git/project.ts";
import { openRemote } from "../../workspace/git/remote.ts";
import { Repository } from "../../workspace/git/repository.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { GitHub, onNotFound } from "./client.ts";
import { findHostedRepository, type HostedRepository, parseItemUrl } from "./repository.ts";

interface Issue {
  number: number;
  html_url: string;
  state: string;
  title: string;
  body?: string | null;
  /** GitHub lists pull requests among the issues. */
  pull_request?: object;
}

export interface IssueGoal {
  text: string;
  issue: NonNullable<GoalRequest["issue"]>;
}

const MAX_BODY_LENGTH = 30_000;

/** A page does not show HTML comments, so a person who chose the issue has not read them. */
export const withoutHiddenText = (markdown: string) =>
  markdown
    .replace(/<!--[\s\S]*?(-->|$)/g, "")
    .replace(/\r\n/g, "\n")
    .trim();

const toIssueGoal = ({ name }: HostedRepository, { number, html_url: url, title, body }: Issue): IssueGoal => ({
  text: `${title}\n\n${truncateMiddle(withoutHiddenText(body ?? ""), MAX_BODY_LENGTH)}`.trim(),
  issue: { url, reference: `${name}#${number}` },
});

/** Connects to the repository that the project's branch follows. */
export async function openProjectOnGitHub(
  app: App,
  caller: Caller,
  project: Project,
  branch: string | null,
): Promise<GitHub> {
  const remote = await openRemote(new Repository(app.paths, project, caller.env.PATH), caller, { branch });
  const repository = await findHostedRepository(caller, remote);
  if (!repository) throw new UserError(`Issues are read from GitHub, and the remote ${remote.name} is not there.`);
  return requireGitHub(caller, repository);
}

async function requireGitHub(caller: Caller, repository: HostedRepository): Promise<GitHub> {
  const github = new GitHub(caller, repository);
  const why = await github.explainUnavailable();
  if (why) throw new UserError(`Issues are read from GitHub. ${why}`);
  return github;
}

/** Reads an issue by its URL, or by its number in the repository that `openDefault` gives. */
export async function readIssue(caller: Caller, given: string, openDefault: () => Promise<GitHub>): Promise<IssueGoal> {
  const inUrl = parseItemUrl(given.trim());
  const number = inUrl?.number ?? Number(/^#?(\d{1,9})$/.exec(given.trim())?.[1]);
  if (!number) throw new UserError(`--issue: "${given}" is neither an issue's number nor its URL.`);

  const github = inUrl ? await requireGitHub(caller, inUrl.repository) : await openDefault();
  const { name } = github.repository;
  const issue = await github.get<Issue>(`issues/${number}`).catch(onNotFound(undefined));
  if (!issue) throw new NotFoundError(`${name} has no issue ${number} that your gh login can read.`);
  if (issue.pull_request) throw new UserError(`--issue: ${issue.html_url} is a pull request, and not an issue.`);
  if (issue.state !== "open") caller.warn(`${issue.html_url} is closed.`);
  return toIssueGoal(github.repository, issue);
}

/** The open issues with this label, oldest first. */
export async function listLabelledIssues(github: GitHub, label: string): Promise<IssueGoal[]> {
  const issues = await github.list<Issue>("issues", {
    labels: label,
    state: "open",
    sort: "created",
    direction: "asc",
  });
  return issues.filter((issue) => !issue.pull_request).map((issue) => toIssueGoal(github.repository, issue));
}
