import { Hono } from "hono";
import { listRuns } from "../../../evals/records.ts";
import { listChangedCases, readRun, readTrial } from "../../../evals/show.ts";
import { type ApiEnv, idParam, numberParam, paginate } from "../request.ts";

export const evalRoutes = new Hono<ApiEnv>();

evalRoutes.get("/", async (c) => c.json(await paginate(c, (count) => listRuns(c.var.app.store, count))));
evalRoutes.get("/:id", (c) => c.json(readRun(c.var.app.store, idParam(c))));
evalRoutes.get("/:id/changes", (c) =>
  c.json(listChangedCases(c.var.app.store, idParam(c), c.req.query("since") ?? "")),
);

evalRoutes.get("/:id/trial", (c) =>
  c.json(readTrial(c.var.app.store, idParam(c), c.req.query("case") ?? "", numberParam(c, "trial"))),
);
