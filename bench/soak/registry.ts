import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { writeFiles } from "../support/scratch-project.ts";

/** Each package's install script adds a line to its `runs` file, which shows a half or a double install. */
export async function startRegistry(root) {
  const answers = new Map();
  const server = createServer(({ url }, response) =>
    response.writeHead(answers.has(url) ? 200 : 404).end(answers.get(url)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  for (const name of ["one", "two"]) {
    const cwd = join(root, "registry", name);
    const manifest = { name, version: "1.0.0", scripts: { postinstall: "echo installed >> runs" } };
    writeFiles(cwd, { "package/package.json": JSON.stringify(manifest) });
    const versions = { "1.0.0": { ...manifest, dist: { tarball: `${url}/${name}.tgz` } } };
    answers.set(`/${name}`, JSON.stringify({ name, "dist-tags": { latest: "1.0.0" }, versions }));
    answers.set(`/${name}.tgz`, execFileSync("tar", ["-cz", "package"], { cwd }));
  }
  return { url, close: () => server.close().closeAllConnections() };
}
