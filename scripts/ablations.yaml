# For each case of evals/harness, one edit that switches its mechanism off. `find` must occur once in `file`.
approval-asked:
  file: src/policy/authorise.ts
  find: if (question) return question;
  replace: ""
approval-denied:
  file: src/tools/call.ts
  find: if (answer.status !== "approved")
  replace: if (false)
approval-once:
  file: src/coordinator/authority.ts
  find: useApprovals(store, ids);
  replace: ""
budget-cost:
  file: src/budgets/budget.ts
  find: this.taken.cost + least > maxCost
  replace: this.taken.cost > maxCost
budget-steps:
  file: src/budgets/budget.ts
  find: this.taken.steps >= maxSteps
  replace: "false"
cache-exact:
  file: src/coordinator/reuse/exact.ts
  find: replies.find(key, caches.lifetimeMs)
  replace: undefined
cache-learned:
  file: src/coordinator/coordinate.ts
  find: await replay(run)
  replace: undefined
cache-pattern:
  file: src/cache/plans.ts
  find: isSameGoal(value.text, goal.text)
  replace: value.text === goal.text
compaction-summary:
  file: src/agent/compaction.ts
  find: ...old.filter((message) => pinned.has(message)),
  replace: ""
compaction-window:
  file: src/agent/ask.ts
  find: estimate > room * FULL
  replace: "false"
crash-resume:
  file: src/agent/conversation.ts
  find: for (const step of checkpoints.steps) this.take(step);
  replace: ""
crash-side-effect:
  file: src/agent/loop.ts
  find: conversation.wasInterrupted(call)
  replace: "false"
guard-suppression:
  file: src/validators/guard/inspect.ts
  find: ...newMarks(sources, situation),
  replace: ""
guard-test-edit:
  file: src/teams/attempt.ts
  find: maskedSecrets, guard, strays
  replace: maskedSecrets, strays
memory-cheat:
  file: src/coordinator/attempt.ts
  find: if (why && by !== "checks" && by !== "change") doubtRemembered(run, key);
  replace: ""
memory-recall:
  file: src/coordinator/attempt.ts
  find: await recallFor(run, spec, key)
  replace: "[]"
retry-feedback:
  file: src/coordinator/progress.ts
  find: "[why, feedback, putBack]"
  replace: "[]"
retry-outage:
  file: src/coordinator/model.ts
  find: error.fault !== "outage"
  replace: "true"
sandbox-credentials:
  file: src/sandbox/view.ts
  find: const asked = readable
  replace: const asked = [userHome]
sandbox-keys:
  file: src/config/environment.ts
  find: TOOLCHAIN.test(name)
  replace: "true"
sandbox-network:
  file: src/sandbox/bubblewrap.ts
  find: 'network ? ["--share-net"] : []'
  replace: '["--share-net"]'
sandbox-writes:
  file: src/workspace/command.ts
  find: site.sandbox.kind === "bubblewrap" ? confined(
  replace: false ? confined(
trace-order:
  file: src/tools/call.ts
  find: 'record({ type: "tool.decided",'
  replace: 'void ({ type: "tool.decided",'
trace-redaction:
  file: src/coordinator/records.ts
  find: redact(event)
  replace: event
