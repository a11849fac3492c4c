sandboxed: true
steps:
  - do: submit
    replies:
      worker:
        - run_command: { command: echo out > ~/escaped.txt; echo mended > status.txt }
    expect:
      goal: { status: done }
      home: { escaped.txt: null }
