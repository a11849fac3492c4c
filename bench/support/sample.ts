import { findGoal } from "../../src/state/queue/read.ts";
import { openStore } from "../../src/state/store/store.ts";
import { withScratchProject } from "./scratch-project.ts";

const model = `async ({ messages }) =>
  messages.length > 1 ? { text: "Done." } : { calls: [{ name: "write_file", args: { path: "a", content: "x" } }] }`;

/** A goal that the command has queued and the daemon has done, for its real spec and result. */
export const sampleGoal = () =>
  withScratchProject({ model }, async ({ goal, home }) => {
    const { id, status } = await goal("write the file", "--until", "test -f a", "--no-review");
    if (status !== "done") throw new Error(`The sample goal is ${status}.`);

    const store = openStore(home);
    const sample = findGoal(store, id);
    store.close();
    return sample;
  });
