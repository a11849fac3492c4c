// A Chat Completions server on loopback that answers at once and checks nothing, so that it adds little to a figure.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** `reply` gets the request's body and returns a tool call, or nothing for "Done.". */
export async function startInstantModel(reply) {
  let answered = 0;
  const http = createServer(async (request, response) => {
    const body = await text(request);
    const call = reply(body);
    const id = `call_${answered++}`;
    const delta = call
      ? { tool_calls: [{ index: 0, id, function: { name: call.name, arguments: JSON.stringify(call.args) } }] }
      : { content: "Done." };
    const chunk = {
      choices: [{ index: 0, delta, finish_reason: call ? "tool_calls" : "stop" }],
      usage: { prompt_tokens: body.length >> 2, completion_tokens: 10 },
    };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  http.unref();

  const url = `http://127.0.0.1:${http.address().port}/v1`;
  return {
    url,
    env: { GOAL_MODEL: "openai-chat/instant", OPENAI_BASE_URL: url, OPENAI_API_KEY: "sk-instant-0123456789" },
  };
}

/** The script of a goal that writes one file. */
export const oneEdit = (path, content) => (body) => {
  if (body.includes('"name":"submit_review"')) return { name: "submit_review", args: { approved: true } };
  return body.includes('"role":"tool"') ? undefined : { name: "write_file", args: { path, content } };
};
