import * as learnings from "../../../operations/learnings/manage.ts";
import type { CommandContext } from "../context.ts";
import {
  describeExport,
  describeImport,
  describeLearning,
  describeLearningChange,
  learningsTable,
} from "../render/learnings.ts";

interface Flags {
  tag?: string[];
  trigger?: string[];
  scope?: string;
  team?: string;
  pin?: boolean;
}

const toLearningInput = ({ tag, trigger, scope, team }: Flags) => ({
  tags: tag?.flatMap((each) => each.split(",")),
  triggers: trigger,
  scope,
  team,
});

export async function list(
  { app, caller, colours, print }: CommandContext,
  words: string[],
  { all, limit }: { all?: boolean; limit?: string },
): Promise<void> {
  const found = await learnings.listLearnings(app.store, caller, { query: words.join(" "), all, limit });
  const none = words.length
    ? "No learning has those words. See the commands with: goal learnings --help"
    : 'No learnings yet. Goals leave them as they work, or add one with: goal learnings add "…"';
  await print(found, () => (found.length ? learningsTable(found, Boolean(all), colours) : none));
}

export async function show({ app, colours, print }: CommandContext, id: string): Promise<void> {
  const learning = learnings.showLearning(app.store, id);
  await print(learning, () => describeLearning(learning, colours));
}

export async function add({ app, caller, print }: CommandContext, words: string[], flags: Flags): Promise<void> {
  const learning = await learnings.addLearning(app, caller, {
    ...toLearningInput(flags),
    text: words.join(" "),
    pinned: flags.pin,
  });
  await print(learning, () => describeLearningChange(learning.created ? "Added" : "Already known as", learning));
}

export async function edit(
  { app, caller, print }: CommandContext,
  id: string,
  words: string[],
  flags: Flags,
): Promise<void> {
  const text = words.length ? words.join(" ") : undefined;
  const learning = await learnings.editLearning(app, caller, id, { ...toLearningInput(flags), text });
  await print(learning, () => describeLearningChange("Edited", learning));
}

const setPinned =
  (isPinned: boolean) =>
  async ({ app, caller, print }: CommandContext, id: string) => {
    const learning = await learnings.pinLearning(app, caller, id, isPinned);
    await print(learning, () => describeLearningChange(isPinned ? "Pinned" : "Unpinned", learning));
  };

export const pin = setPinned(true);
export const unpin = setPinned(false);

export async function rollBack({ app, print }: CommandContext, id: string): Promise<void> {
  const learning = learnings.rollBackLearning(app.store, id);
  await print(learning, () => describeLearningChange("Rolled back", learning));
}

export async function forget({ app, print }: CommandContext, id: string): Promise<void> {
  const learning = learnings.forgetLearning(app.store, id);
  await print(
    learning,
    () => `${describeLearningChange("Forgot", learning)}\nOnly \`goal learnings add\` can bring it back.`,
  );
}

/** Loaded on demand, because it brings in a Markdown parser. */
const loadMemoryFile = () => import("../../../operations/learnings/memory-file.ts");

export async function exportFile({ app, caller, print }: CommandContext, file: string | undefined): Promise<void> {
  const { exportLearnings } = await loadMemoryFile();
  const result = await exportLearnings(app.store, caller, file);
  await print(result, () => describeExport(result, file));
}

export async function importFile({ app, caller, print }: CommandContext, file: string | undefined): Promise<void> {
  const { importLearnings } = await loadMemoryFile();
  const result = await importLearnings(app, caller, file);
  await print(result, () => describeImport(result));
}
