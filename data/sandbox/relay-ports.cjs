// Runs a command inside a sandbox that has no network, while some of its loopback ports lead to Unix sockets.
// Usage: node relay-ports.cjs '[{"host": …, "port": …, "socket": …}]' COMMAND...
const { spawn } = require("node:child_process");
const { connect, createServer } = require("node:net");
const { constants } = require("node:os");

const [relays, program, ...args] = process.argv.slice(2);

// Node opens its stdout and stderr when it first pipes or closes a socket, and makes them non-blocking. The command
// shares those files, and its writes would then fail whenever the reader is slow. Opened now, they are made blocking
// again when the command starts.
process.stdout.write("");
process.stderr.write("");

function listen({ host, port, socket }) {
  const server = createServer({ allowHalfOpen: true }, (client) => {
    const outside = connect({ path: socket, allowHalfOpen: true }).on("error", () => client.destroy());
    client.on("error", () => outside.destroy());
    client.pipe(outside).pipe(client);
  });
  // Two names of one service can ask for the same port. The first one then serves both.
  return new Promise((resolve) => server.on("error", resolve).listen(port, host, resolve));
}

Promise.all(JSON.parse(relays).map(listen)).then(() => {
  spawn(program, args, { stdio: "inherit" }).on("exit", (code, signal) => {
    process.exit(code ?? 128 + constants.signals[signal]);
  });
});
