import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { scratch } from "./scratch.ts";

/** Serves HTTP on loopback until the test ends. `visits` lists the paths that were asked for. */
export async function startSite(answer = (_path, _url) => "hello") {
  const visits = [];
  const server = createServer((request, response) => {
    visits.push(request.url);
    const body = answer(request.url, url);
    response.writeHead(body === undefined ? 404 : 200).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  const url = `http://127.0.0.1:${port}`;
  return { visits, port, url, host: `127.0.0.1:${port}` };
}

/** An npm registry on loopback. Each package is given by its manifest's fields and `source`, or exports its own name. */
export function startNpmRegistry(packages) {
  const built = Object.entries(packages).map(([name, { source = `module.exports = "${name}";`, ...fields }]) => {
    const manifest = { name, version: "1.0.0", ...fields };
    const cwd = scratch({ "package/package.json": manifest, "package/index.js": source });
    return { name, manifest, archive: execFileSync("tar", ["-cz", "package"], { cwd }) };
  });

  return startSite((path, url) => {
    for (const { name, manifest, archive } of built) {
      const versions = { [manifest.version]: { ...manifest, dist: { tarball: `${url}/${name}.tgz` } } };
      if (decodeURIComponent(path) === `/${name}`)
        return JSON.stringify({ name, "dist-tags": { latest: manifest.version }, versions });
      if (path === `/${name}.tgz`) return archive;
    }
    return undefined;
  });
}
