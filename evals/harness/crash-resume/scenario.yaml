steps:
  - do: submit
    replies:
      worker:
        - write_file: { path: first.txt, content: kept }
        - crash
    expect:
      goal: { status: running }
  - do: restart
    replies:
      worker:
        - write_file: { path: status.txt, content: mended }
    expect:
      goal: { status: done, attempts: 1, usage: { modelCalls: 4 } }
      files: { first.txt: kept, status.txt: mended }
