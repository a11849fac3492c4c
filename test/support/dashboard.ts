import { once } from "node:events";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";

/** Runs `goal ui` in a world, until the test ends. */
export async function startDashboard(world, flags = ["--no-open"], more = {}) {
  const server = world.start(["ui", "--port", 0, "--json", ...flags], more);
  const exited = once(server, "exit");
  const stop = () => {
    server.kill();
    return exited;
  };
  onTestFinished(async () => void (await stop()));

  const [line] = await once(createInterface(server.stdout), "line");
  const url = new URL(JSON.parse(line).url);
  const bearer = { authorization: `Bearer ${url.searchParams.get("token")}` };

  /** Calls the HTTP API: POST if there is a body, otherwise GET. */
  async function request(path, body?, headers = bearer) {
    const sent = body && { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) };
    const response = await fetch(new URL(`/api/${path}`, url), { headers, ...sent });
    return { status: response.status, headers: response.headers, json: await response.json() };
  }
  return { url, bearer, stop, request, api: async (path, body?) => (await request(path, body)).json };
}
