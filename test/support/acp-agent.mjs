// A fake agent that speaks the Agent Client Protocol. Its argument is a JSON list of steps to take at the first prompt.
// The first step may also set the agent's name or protocol version.
import { execSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import { agent, methods, ndJsonStream, PROTOCOL_VERSION, RequestError } from "@agentclientprotocol/sdk";

const steps = JSON.parse(process.argv[2]);
const agentInfo = { name: steps[0]?.name ?? "stand-in", version: "1" };
const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, name: kind, optionId: kind }));

async function takeSteps({ params: { sessionId, prompt }, client }) {
  const tell = (update) => client.notify(methods.client.session.update, { sessionId, update });
  appendFileSync("heard.txt", `${prompt[0].text}\n`);

  for (const { ask, run, exit, signIn, stopReason } of steps.splice(0)) {
    if (exit) process.exit(exit);
    if (stopReason) return { stopReason };
    if (signIn) throw RequestError.authRequired();
    if (ask) {
      const toolCall = { toolCallId: `call-${Math.random()}` };
      await tell({ sessionUpdate: "tool_call", title: "A call", ...toolCall, ...ask });
      const { outcome } = await client.request(methods.client.session.requestPermission, {
        sessionId,
        toolCall,
        options,
      });
      if (outcome.optionId !== "allow_once") continue;
    }
    execSync(run);
  }

  await tell({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: "All done." } });
  return { stopReason: "end_turn" };
}

console.log("A banner that is not JSON");
agent({ name: "stand-in" })
  .onRequest(methods.agent.initialize, () => ({ protocolVersion: steps[0]?.version ?? PROTOCOL_VERSION, agentInfo }))
  .onRequest(methods.agent.session.new, () => ({ sessionId: "only" }))
  .onRequest(methods.agent.session.prompt, takeSteps)
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
