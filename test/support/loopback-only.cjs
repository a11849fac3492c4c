// Preloaded into a daemon, this ends it before it can connect to anything but a Unix socket or 127.0.0.1.
const { Socket } = require("node:net");

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [{ host, path }] = args.flat();
  if (path || host === "127.0.0.1") return connect.apply(this, args);
  console.error(`A test tried to reach ${host}.`);
  process.exit(1);
};
