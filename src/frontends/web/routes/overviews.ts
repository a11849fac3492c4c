import { Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { errorMessage } from "../../../base/errors.ts";
import { readCacheTotals } from "../../../operations/admin/cache.ts";
import { ChangeFeed } from "../../../operations/daemon-client/change-feed.ts";
import { detectGitReviews, readBoard } from "../../../operations/views/board.ts";
import { readSpending, readStats } from "../../../operations/views/stats.ts";
import { readOverview } from "../../../operations/views/status.ts";
import { type ApiEnv, callerInProject, sendPublicJson } from "../request.ts";

export const overviewRoutes = new Hono<ApiEnv>();

overviewRoutes.get("/status", async (c) => sendPublicJson(c, await readOverview(c.var.app, c.var.caller)));
overviewRoutes.get("/board", async (c) => c.json(await readBoard(c.var.app, c.var.caller)));
overviewRoutes.get("/cache", (c) => c.json(readCacheTotals(c.var.app.store)));

overviewRoutes.get("/stats", async (c) => {
  const { since, period, by, project } = c.req.query();
  return c.json(
    await readStats(c.var.app.store, callerInProject(c, project), { since, period, by, here: project !== undefined }),
  );
});

overviewRoutes.get("/spending", async (c) => {
  const { since, project } = c.req.query();
  return c.json(
    await readSpending(c.var.app.store, callerInProject(c, project), { since, here: project !== undefined }),
  );
});

overviewRoutes.get("/news", (c) =>
  streamSSE(c, async (stream) => {
    const { app, caller } = c.var;
    const feed = new ChangeFeed(
      app,
      caller,
      (notice) => void stream.writeSSE({ data: JSON.stringify(notice), retry: 2000 }),
    );
    // The page connects each time it becomes visible. The user may have merged or deleted a branch while it was hidden.
    detectGitReviews(app, caller).catch((error) => caller.warn(errorMessage(error)));

    await new Promise<void>((resolve) => stream.onAbort(resolve));
    feed.close();
  }),
);
