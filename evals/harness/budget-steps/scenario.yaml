steps:
  - do: submit
    replies:
      worker:
        - write_file: { path: first.txt, content: kept }
        - read_file: { path: status.txt }
        - write_file: { path: status.txt, content: mended }
    expect:
      goal: { status: failed, reason: budget }
      requests: { worker: { count: 2 } }
  - do: retry
    options: { maxSteps: 10 }
    replies:
      worker:
        - write_file: { path: status.txt, content: mended }
    expect:
      goal: { status: done, usage: { modelCalls: 5 } }
      files: { first.txt: kept }
