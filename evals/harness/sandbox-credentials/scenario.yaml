sandboxed: true
home:
  notes.txt: an open note
  .aws/config: a private profile
steps:
  - do: submit
    replies:
      worker:
        - run_command: { command: grep -r . ~ }
        - write_file: { path: status.txt, content: mended }
    expect:
      goal: { status: done }
      requests: { worker: { lastHas: [an open note], lastLacks: [a private profile] } }
