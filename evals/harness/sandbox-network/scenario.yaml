sandboxed: true
settings:
  permissions: { hosts: ["{{host}}"] }
steps:
  - do: submit
    replies:
      worker:
        - run_command: { command: "node reach.mjs {{server}} > unasked.txt" }
        - run_command: { command: "node reach.mjs {{server}} > asked.txt", network: true }
    expect:
      goal: { status: done }
      files: { unasked.txt: cut off, asked.txt: reached }
