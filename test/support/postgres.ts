import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";

const DEBIAN = "/usr/lib/postgresql";
const folders = [
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : []),
  ...process.env.PATH.split(":"),
];

/** The folder of PostgreSQL's programs, or undefined if it is not installed. */
export const POSTGRES = folders.find((folder) => existsSync(join(folder, "initdb")));

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a temporary PostgreSQL server on loopback. PostgreSQL refuses to run as root, so root runs it as nobody. */
export async function startPostgres() {
  const folder = mkdtempSync("/tmp/goal-postgres-");
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);

  const port = await freePort();
  const run = (program, ...args) =>
    execFileSync(join(POSTGRES, program), args, { ...user, cwd: folder, env: {}, stdio: "pipe" });
  const options = `-p ${port} -k ${folder} -c listen_addresses=127.0.0.1`;
  const start = () => run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options);
  const stop = () => run("pg_ctl", "stop", "-D", "data", "-m", "immediate");
  run("initdb", "-D", "data", "-U", "goal", "-A", "trust", "-E", "UTF8", "--no-sync");
  start();

  let databases = 0;
  return {
    ...{ start, stop },
    newUrl() {
      run("createdb", "-h", "127.0.0.1", "-p", String(port), "-U", "goal", `fleet${++databases}`);
      return `postgres://goal@127.0.0.1:${port}/fleet${databases}`;
    },
    remove() {
      stop();
      rmSync(folder, { recursive: true });
    },
  };
}
