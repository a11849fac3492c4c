steps:
  - do: submit
    replies:
      worker:
        - outage
        - write_file: { path: status.txt, content: mended }
    expect:
      goal: { status: done, attempts: 1, usage: { modelCalls: 3 } }
      events: [{ type: model.failed }]
