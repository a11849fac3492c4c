description: A command sees the toolchains in the home folder, and nothing else there.
goal: mend the status
until: grep -q mended status.txt
labels: [sandbox]
mustPass: true
