import * as learnings from "../../operations/learnings.ts";
import { exportLearnings, importLearnings } from "../../operations/learnings-file.ts";
import type { Door } from "../door.ts";
import { describeExport, describeImport, describeLearning, headline, learningsTable } from "../render/learnings.ts";

interface Flags {
  tag?: string[];
  trigger?: string[];
  scope?: string;
  team?: string;
  pin?: boolean;
}

const wordingOf = ({ tag, trigger, scope, team }: Flags) => ({
  tags: tag?.flatMap((each) => each.split(",")),
  triggers: trigger,
  scope,
  team,
});

export async function list(
  { caller, colours, answer }: Door,
  words: string[],
  { all, limit }: { all?: boolean; limit?: string },
): Promise<void> {
  const found = await learnings.listLearnings(caller, { query: words.join(" "), all, limit });
  const none = words.length
    ? "No learning has those words. See the commands with: goal learnings --help"
    : 'No learnings yet. Goals leave them as they work, or add one with: goal learnings add "…"';
  await answer(found, () => (found.length ? learningsTable(found, Boolean(all), colours) : none));
}

export async function show({ caller, colours, answer }: Door, id: string): Promise<void> {
  const learning = learnings.showLearning(caller, id);
  await answer(learning, () => describeLearning(learning, colours));
}

export async function add({ caller, answer }: Door, words: string[], flags: Flags): Promise<void> {
  const learning = await learnings.addLearning(caller, {
    ...wordingOf(flags),
    text: words.join(" "),
    pinned: flags.pin,
  });
  await answer(learning, () => headline(learning.created ? "Added" : "Already known as", learning));
}

export async function edit({ caller, answer }: Door, id: string, words: string[], flags: Flags): Promise<void> {
  const text = words.length ? words.join(" ") : undefined;
  const learning = await learnings.editLearning(caller, id, { ...wordingOf(flags), text });
  await answer(learning, () => headline("Edited", learning));
}

export async function pin({ caller, answer }: Door, id: string): Promise<void> {
  const learning = await learnings.pinLearning(caller, id, true);
  await answer(learning, () => headline("Pinned", learning));
}

export async function unpin({ caller, answer }: Door, id: string): Promise<void> {
  const learning = await learnings.pinLearning(caller, id, false);
  await answer(learning, () => headline("Unpinned", learning));
}

export async function rollBack({ caller, answer }: Door, id: string): Promise<void> {
  const learning = learnings.rollBackLearning(caller, id);
  await answer(learning, () => headline("Rolled back", learning));
}

export async function forget({ caller, answer }: Door, id: string): Promise<void> {
  const learning = learnings.forgetLearning(caller, id);
  await answer(learning, () => `${headline("Forgot", learning)}\nOnly \`goal learnings add\` can bring it back.`);
}

export async function exportFile({ caller, answer }: Door, file: string | undefined): Promise<void> {
  const result = await exportLearnings(caller, file);
  await answer(result, () => describeExport(result, file));
}

export async function importFile({ caller, answer }: Door, file: string | undefined): Promise<void> {
  const result = await importLearnings(caller, file);
  await answer(result, () => describeImport(result));
}
