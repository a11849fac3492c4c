// A made-up morning's board: a goal in every state that the page draws.
import { findOrRequestApproval } from "../../../src/state/approvals/approvals.ts";
import { claimGoal } from "../../../src/state/queue/claim.ts";
import { enqueueGoal } from "../../../src/state/queue/enqueue.ts";
import { saveResult } from "../../../src/state/queue/lease.ts";
import { EMPTY_RESULT } from "../../../src/state/queue/result.ts";
import { setStatus } from "../../../src/state/queue/status.ts";
import { appendEvent } from "../../../src/state/trace/log.ts";
import { ago, DAY, MINUTE, random, setElapsed, spend } from "./history.ts";
import { BRANCH } from "./projects.ts";

const CHECKS = [
  { name: "typecheck", kind: "typecheck", command: "npm run typecheck", before: "pass", problemsBefore: 0 },
  { name: "test", kind: "test", command: "npm test", before: "fail", problemsBefore: 2 },
].map((check) => ({ ...check, scope: [], after: "pass", problemsAfter: 0 }));

const REJECTION = "the guard found a weakened test: `rounds once` in test/total.test.ts lost its assertion";

const RECEIPT = {
  checks: CHECKS,
  tree: "9c1f04be7a3d52e6b8f0a1c47d29e35b6f80c2da",
  proof: ["`npm test` failed at the start and passes now."],
  rejected: [{ attempt: 1, by: "guard", why: REJECTION }],
  ...{ alreadyFailing: [], concerns: [], notes: [], notChecked: [], sandbox: "bubblewrap" },
};

const plan = (...statuses) =>
  [
    { id: "money", title: "Add a helper for cents", dependsOn: [] },
    { id: "cart", title: "Total the cart in cents", dependsOn: ["money"] },
    { id: "invoice", title: "Print invoices from cents", dependsOn: ["money"] },
    { id: "tests", title: "Cover rounding with tests", dependsOn: ["cart", "invoice"], team: "tester" },
  ].map((subtask, index) => ({ team: "coder", ...subtask, status: statuses[index] ?? "done" }));

const toolCall = (tool, args, output, durationMs = 12) => [
  { type: "tool.started", callId: tool, tool, args },
  { type: "tool.finished", callId: tool, tool, output, durationMs, failed: false },
];
const test = (phase, problems) => ({
  ...{ type: "check.finished", name: "test", kind: "test", durationMs: 4200 },
  ...{ phase, problems, passed: !problems },
});
const usage = { inputTokens: 9000, outputTokens: 300, costUsd: 0.03 };

const LOG = [
  test("start", 2),
  { type: "attempt.started", attempt: 1 },
  ...toolCall("search", { pattern: "discount" }, "src/total.ts:5:  return sum * (1 - cart.discount);"),
  ...toolCall("edit_file", { path: "test/total.test.ts" }, "Edited."),
  { type: "attempt.finished", attempt: 1, accepted: false, why: REJECTION, report: "" },
  { type: "attempt.started", attempt: 2 },
  {
    type: "model.replied",
    role: "worker",
    usage,
    text: "Prices are summed as floats. I will sum cents and round once.",
  },
  ...toolCall("write_file", { path: "src/money.ts" }, "Written."),
  ...toolCall("edit_file", { path: "src/total.ts" }, "Edited."),
  ...toolCall("run_command", { command: "npm test" }, "# pass 48\n# fail 0", 4300),
  test("change", 0),
  { type: "attempt.finished", attempt: 2, accepted: true, report: "Totals are in cents now." },
];

const PROPOSAL = {
  tool: "run_command",
  risk: "external_communication",
  args: { command: "npm install stripe@latest --save-exact", network: true },
  why: "it needs the network",
  rules: [{ tool: "run_command", pattern: "npm install stripe@latest --save-exact" }],
};

export function addOpenGoals(store, [shop, billing, docs]) {
  function run(minutes, { spec }, text, { result = {}, events = LOG.length, ending = undefined }) {
    const at = (step, work) => ago(minutes * MINUTE - step * 7000, work);
    const id = at(0, () => enqueueGoal(store, { text, priority: 0, spec }));
    at(0, () => claimGoal(store));

    for (const [step, event] of LOG.slice(0, events).entries()) {
      at(step + 1, () => appendEvent(store, id, event));
      if (event.type === "tool.started") spend(store, id, "worker", 0.02 + random() * 0.06);
    }
    if (result.subtasks) spend(store, id, "planner", 0.04);
    setElapsed(store, id, events * 7000);
    saveResult(store, id, { ...EMPTY_RESULT, attempts: 2, team: "coder", memory: "on", ...result });
    if (ending) at(events + 1, () => setStatus(store, id, ending));
    return id;
  }

  const done = ({ change }, evidence, more = {}) => ({
    result: { evidence, commit: change, branch: BRANCH, checks: CHECKS, receipt: RECEIPT, ...more },
    ending: { status: "done", reason: null, message: `The change is on the branch ${BRANCH}.` },
  });
  const stopped = (status, reason, message) => ({ events: 6, ending: { status, reason, message } });

  run(540, docs, "Fix broken links in the guides", done(docs, "checked"));
  run(480, billing, "Fix type errors", done(billing, "proven"));
  const failure = "After 3 attempts, `npm test` still fails with 1 failure.";
  const failed = run(
    410,
    billing,
    "Make the tax tests pass in every time zone",
    stopped("failed", "attempts", failure),
  );
  const summary = "Prices were summed as floats. They are now summed as cents, and rounded once.";
  const ready = run(
    190,
    shop,
    "Stop totals from drifting by a cent",
    done(shop, "proven", { subtasks: plan(), summary }),
  );
  run(130, billing, "Where do we round tax?", {
    result: { answer: "In **two** places: `taxFor` rounds each line, and `printInvoice` rounds the total again." },
    ending: { status: "done", reason: null, message: "It has an answer, which the reviewer approved." },
  });

  const asked = "It asks: Should /v1/orders redirect to /v2, or answer 410?";
  const question = run(95, shop, "Remove the v1 order endpoints", stopped("blocked", "question", asked));
  const asking = `It asks to run \`${PROPOSAL.args.command}\`, as ${PROPOSAL.why}.`;
  const approval = run(42, billing, "Upgrade the payments library", stopped("blocked", "approval", asking));
  findOrRequestApproval(store, approval, { binding: "sample", shown: PROPOSAL, lifetimeMs: DAY });

  const subtasks = plan("done", "running", "running", "queued");
  const running = run(6, billing, "Keep invoice amounts in cents", { events: 14, result: { subtasks } });
  run(2, shop, "Add tests for gift cards", { events: 3 });

  ago(3 * MINUTE, () => {
    enqueueGoal(store, { text: "Retry webhooks with backoff", priority: 10, spec: billing.spec });
    enqueueGoal(store, { text: "Document the refund API", priority: 0, spec: docs.spec });
    enqueueGoal(store, { text: "Fix lint", priority: 0, spec: shop.spec });
  });
  // No runner renews these leases, and without one the goals would show as interrupted.
  store.sql("UPDATE goals SET lease_until = ? WHERE status = 'running'").run(Date.now() + DAY);
  return { ready, failed, question, approval, running };
}
