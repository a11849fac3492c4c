import { sendTestNotice } from "../../../operations/admin/notify.ts";
import type { CommandContext } from "../context.ts";
import { interruptible } from "../interruptible.ts";
import { indent, sanitise } from "../terminal.ts";

export async function test({ app, caller, colours, print }: CommandContext): Promise<void> {
  const sent = await interruptible(caller, "Interrupted.", (caller) => sendTestNotice(app, caller));
  const lines = sent.results.map(({ target, error }) =>
    error ? `${colours.red("✗")} ${target}: ${indent(sanitise(error), "  ")}` : `${colours.green("✓")} ${target}`,
  );
  await print(sent, () => lines.join("\n"));
  process.exitCode = sent.passed ? 0 : 1;
}
