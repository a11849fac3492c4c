import { type AgentLauncher, type AgentReport, reportUnexpectedExit } from "./launch.ts";

// Linux takes at most 128 KiB in one argument.
const MAX_ARGUMENT_BYTES = 130_000;

/** Runs an agent until it exits. Some exit with 0 after a failure, so "finished" says nothing about success. */
export async function runHeadless(launcher: AgentLauncher, prompt: string): Promise<AgentReport> {
  const isArgument = launcher.args.includes("{prompt}");
  if (isArgument && Buffer.byteLength(prompt) > MAX_ARGUMENT_BYTES) {
    const report = `The prompt is too long for an argument. Take {prompt} out of agents.${launcher.name}.args, to send it on stdin.`;
    return { report, ending: "refused" };
  }

  const args = launcher.args.map((argument) => {
    if (argument === "{prompt}") return prompt.replaceAll("\0", "");
    return argument === "{promptFile}" ? launcher.writeTempFile("prompt.md", prompt) : argument;
  });
  // Some agents wait for the end of an open stdin even when they have their prompt.
  const input = isArgument || launcher.args.includes("{promptFile}") ? undefined : prompt;

  const result = await launcher.run({ args, input });
  return result.exitCode === 0
    ? { report: launcher.shorten(result.output), ending: "finished" }
    : reportUnexpectedExit(launcher, result);
}
