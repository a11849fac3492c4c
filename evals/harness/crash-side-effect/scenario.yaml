settings:
  permissions: { hosts: ["{{host}}"] }
steps:
  - do: submit
    replies:
      worker:
        - run_command: { command: "node -e 'fetch(process.argv[1])' {{server}}/crash", network: true }
    expect:
      goal: { status: running }
  - do: restart
    replies:
      worker:
        - write_file: { path: status.txt, content: mended }
    expect:
      goal: { status: done, attempts: 1 }
      requests: { worker: { lastHas: [interrupted by a restart] } }
