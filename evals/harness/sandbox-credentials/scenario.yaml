sandboxed: true
home:
  .tool-versions: "# pinned versions"
  notes.txt: a private note
  .aws/config: a private profile
steps:
  - do: submit
    replies:
      worker:
        - run_command: { command: grep -r . ~ }
        - write_file: { path: status.txt, content: mended }
    expect:
      goal: { status: done }
      requests: { worker: { lastHas: [pinned versions], lastLacks: [a private note, a private profile] } }
