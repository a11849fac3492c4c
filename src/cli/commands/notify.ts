import { sendTestNotice } from "../../operations/notify.ts";
import type { Door } from "../door.ts";
import { interruptible } from "../interruptible.ts";
import { indented, plain } from "../terminal.ts";

export async function test({ caller, colours, answer }: Door): Promise<void> {
  const sent = await interruptible(caller, "Interrupted.", sendTestNotice);
  const lines = sent.results.map(({ target, error }) =>
    error ? `${colours.red("✗")} ${target}: ${indented(plain(error), "  ")}` : `${colours.green("✓")} ${target}`,
  );
  await answer(sent, () => lines.join("\n"));
  process.exitCode = sent.passed ? 0 : 1;
}
