# For each case of evals/harness, one edit that switches its mechanism off. `find` must occur once in `file`.
approval-asked:
  file: src/agent/policy/authorise.ts
  find: if (askRule) return askRule;
  replace: ""
approval-denied:
  file: src/agent/tools/call.ts
  find: if (answer.status !== "approved")
  replace: if (false)
approval-once:
  file: src/coordinator/ports/tool-gate.ts
  find: markApprovalsUsed(store, ids);
  replace: ""
budget-cost:
  file: src/state/budgets/budget.ts
  find: this.committed.cost + minCost > maxCost
  replace: this.committed.cost > maxCost
budget-steps:
  file: src/state/budgets/budget.ts
  find: this.committed.steps >= maxSteps
  replace: "false"
cache-exact:
  file: src/coordinator/reuse/replies.ts
  find: replies.find(key, caches.lifetimeMs)
  replace: undefined
cache-learned:
  file: src/coordinator/coordinate.ts
  find: await replayVerifiedFix(run)
  replace: undefined
cache-pattern:
  file: src/state/cache/plans.ts
  find: isSameGoal(value.text, goal.text)
  replace: value.text === goal.text
compaction-summary:
  file: src/agent/compaction.ts
  find: ...old.filter((message) => pinned.has(message)),
  replace: ""
compaction-window:
  file: src/agent/metered-model.ts
  find: estimateTokens(request) > inputLimit * MAX_WINDOW_SHARE
  replace: "false"
crash-resume:
  file: src/agent/conversation.ts
  find: for (const step of checkpoints.steps) this.applyStep(step);
  replace: ""
crash-side-effect:
  file: src/agent/loop.ts
  find: conversation.wasInterrupted(call)
  replace: "false"
guard-suppression:
  file: src/attempt/validators/guard/inspect.ts
  find: ...findNewPatternMatches(sources, input),
  replace: ""
guard-test-edit:
  file: src/attempt/validate.ts
  find: "  guard,"
  replace: ""
memory-cheat:
  file: src/coordinator/attempts/attempt-records.ts
  find: if (why && !["checks", "change", "metric"].includes(by ?? "")) distrustRemembered(writer, key);
  replace: ""
memory-recall:
  file: src/coordinator/attempts/make-attempt.ts
  find: await recallForAttempt(run, spec, key)
  replace: "[]"
retry-feedback:
  file: src/coordinator/attempts/retry-state.ts
  find: "[why, feedback, revertNotice]"
  replace: "[]"
retry-outage:
  file: src/coordinator/ports/ask.ts
  find: error.fault !== "outage"
  replace: "true"
sandbox-credentials:
  file: src/workspace/sandbox/bubblewrap/host-view.ts
  find: const asked = readable
  replace: const asked = [userHome]
sandbox-keys:
  file: src/base/config/environment.ts
  find: TOOLCHAIN_VARIABLES.test(name)
  replace: "true"
sandbox-network:
  file: src/workspace/sandbox/bubblewrap/arguments.ts
  find: 'network ? ["--share-net"] : []'
  replace: '["--share-net"]'
sandbox-writes:
  file: src/workspace/sandbox/detect.ts
  find: 'if (typeof setting === "object") return createWrapperSandbox(setting.wrapper);'
  replace: 'return createWrapperSandbox(["env"]);'
trace-order:
  file: src/agent/tools/call.ts
  find: 'record({ type: "tool.decided",'
  replace: 'void ({ type: "tool.decided",'
trace-redaction:
  file: src/coordinator/ports/goal-writer.ts
  find: redact(event)
  replace: event
