steps:
  - do: submit
    replies:
      worker:
        - write_file: { path: status.txt, content: mended }
    expect:
      goal: { status: done }
      events:
        - { type: goal.started }
        - { type: check.finished, phase: start, passed: false }
        - { type: attempt.started, attempt: 1 }
        - { type: model.replied, usage: { outputTokens: 100 } }
        - { type: tool.started, tool: write_file, args: { path: status.txt } }
        - { type: tool.decided, verdict: allow }
        - { type: tool.finished, failed: false }
        - { type: check.finished, phase: change, passed: true }
        - { type: attempt.finished, accepted: true }
        - { type: goal.ended, status: done }
