// Sample data for looking at the dashboard. No model made any of it.
import { socketPath } from "../../../src/base/paths.ts";
import { listen } from "../../../src/daemon/server.ts";
import { createApp } from "../../../src/operations/app.ts";
import { addHistory } from "./history.ts";
import { addOpenGoals } from "./open-goals.ts";
import { makeProject } from "./projects.ts";
import { addEvalRuns, addLearnings, addSchedules } from "./records.ts";

/** Fills an empty state folder. Returns the address of every view, by name. */
export async function seedSample(folder, env, history = { goals: 640, days: 88 }) {
  const app = createApp(env);
  const caller = { folder, env, signal: new AbortController().signal, warn: console.error };
  const { store } = app;
  const projects = await Promise.all(["shop", "billing", "docs"].map((name) => makeProject(app.paths, caller, name)));
  const specs = projects.map(({ spec }) => spec);

  addHistory(store, specs, history);
  const goals = store.write(() => {
    addLearnings(store, specs[0].project.root);
    addSchedules(store, specs);
    addEvalRuns(store);
    return addOpenGoals(store, projects);
  });

  // It answers as a daemon and takes no work, so that no real one starts on these goals.
  const standIn = await listen(socketPath(app.paths), { async handleRequest() {}, closed() {} });
  const views = {
    board: "/",
    search: "/?q=cent",
    ...Object.fromEntries(Object.entries(goals).map(([name, id]) => [name, `/goals/${id}`])),
    diff: `/goals/${goals.ready}/diff`,
    ...Object.fromEntries(["goals", "trends", "learnings", "schedules", "evals"].map((name) => [name, `/${name}`])),
    learning: "/learnings/1",
    run: "/evals/3",
  };

  function close() {
    standIn.close();
    standIn.closeConnections();
    store.close();
  }
  return { views, store, specs, close };
}
