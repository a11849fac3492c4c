import { describeFinding, problemsOf } from "../checks/check.ts";
import { counted } from "../config/units.ts";
import type { Ending } from "../queue/ending.ts";
import { describeReceipt } from "../queue/receipt.ts";
import type { Evidence, Receipt } from "../queue/result.ts";
import { branchName, publishBranch } from "../workspace/branch.ts";
import { gitPreferences } from "../workspace/project.ts";
import type { Accepted } from "./attempts.ts";
import { checkRecord } from "./baseline.ts";
import type { Run } from "./prepare.ts";

/** Commits accepted work with its receipt, and leaves the branch in the user's repository. */
export async function finish(run: Run, accepted: Accepted): Promise<Ending> {
  const { goal, site, ports, records } = run;
  const { project, snapshot, env } = goal.spec;
  const receipt = await writeReceipt(run, accepted);
  const evidence = evidenceOf(receipt);

  // The same commit after a restart, or the user would get two branches.
  const made = ports.checkpoints<string>(`commit-${receipt.tree}`);
  if (!made.steps.length) {
    const { author } = await gitPreferences(project, env);
    const message = ports.redact(commitMessage(run, receipt, evidence));
    made.add(await site.repository.commit(receipt.tree, snapshot.commit, message, author));
  }
  const [commit = ""] = made.steps;

  const name = branchName(goal.id, goal.text);
  const branch = project.git && (await publishBranch(site.repository, { name, commit, known: snapshot.head }, env));
  records.report({ evidence, branch, commit, receipt, checks: receipt.checks });

  const place = branch ? `The change is on the branch ${branch}` : "The change is ready";
  const snapshotNote =
    branch && snapshot.commit !== snapshot.head ? ", after a commit that holds your uncommitted work" : "";
  return { status: "done", reason: null, message: `${place}${snapshotNote}.` };
}

export function evidenceOf({ proof, checks }: Pick<Receipt, "proof" | "checks">): Evidence {
  if (proof.length) return "proven";
  return checks.some(({ after }) => after === "pass" || after === "fail") ? "checked" : "unchecked";
}

export async function writeReceipt(
  { site, start, checks, ports }: Run,
  { work, accepted, earlier }: Accepted,
): Promise<Receipt> {
  const records = [];
  const alreadyFailing = [];
  for (const check of checks) {
    const [before, after] = [await ports.check(check, start), await ports.check(check, work.tree)];
    records.push(checkRecord(check, before, after));
    if (after.passed) continue;

    const problems = problemsOf({ ...check, scope: [] }, after);
    const examples = problems.slice(0, 3).map((problem) => describeFinding(problem).split("\n")[0]?.slice(0, 120));
    alreadyFailing.push(
      `\`${check.command}\`${problems.length ? `, ${counted(problems.length, "problem")}: ${examples.join("; ")}` : ""}`,
    );
  }
  return {
    startTree: start,
    tree: work.tree,
    checks: records,
    ...accepted,
    alreadyFailing,
    rejected: earlier,
    sandbox: site.sandbox.kind,
  };
}

function commitMessage({ goal }: Run, receipt: Receipt, evidence: Evidence): string {
  const [line = ""] = goal.text.split("\n");
  const subject = [...line].length > 72 ? `${[...line].slice(0, 71).join("")}…` : line;
  const body = subject === goal.text ? [] : [goal.text];
  const trailers = `Goal: ${goal.id}\nEvidence: ${evidence}\nTree: ${receipt.tree}`;
  return `${[subject, ...body, describeReceipt(receipt).join("\n"), trailers].join("\n\n")}\n`;
}
