import { formatCount } from "../../../../base/units.ts";
import type { RecordedConversation, Turn } from "../../../../state/trace/transcript.ts";
import { firstLine, formatAmount, formatArguments } from "../format.ts";
import { Collapsible } from "./layout.tsx";
import { Empty } from "./states.tsx";
import { LongText } from "./text.tsx";

export function Transcript({ conversations }: { conversations: RecordedConversation[] }) {
  if (!conversations.length)
    return (
      <Empty title="No transcript">
        No model has answered. A command, the fixers and an outside agent leave no transcript.
      </Empty>
    );

  return (
    <>
      {conversations.map(({ role, attempt, system, turns }, index) => (
        <Collapsible
          key={index}
          name={`conversation ${index}`}
          class="card panel conversation"
          isOpen={!index}
          summary={
            <>
              <b>{attempt ? `${role}, attempt ${attempt}` : role}</b>
              <span class="soft">{formatCount(turns.length, "reply", "replies")}</span>
            </>
          }
        >
          <Message name={`${index}`} from="System" text={system} />
          {turns.map((turn, step) => (
            <Step key={step} name={`${index}.${step}`} turn={turn} />
          ))}
        </Collapsible>
      ))}
    </>
  );
}

function Step({ name, turn: { input, model, usage, text, calls } }: { name: string; turn: Turn }) {
  const cost = usage
    ? `${formatCount(usage.inputTokens + usage.outputTokens, "token")} · cost ${formatAmount(usage.costUsd)}`
    : "from the cache";
  return (
    <>
      {input.map((message, index) => (
        <Message
          key={index}
          name={`${name}.${index}`}
          from={message.role === "user" ? "User" : message.failed ? "Error" : "Result"}
          text={message.text}
        />
      ))}
      <div class="reply">
        <p class="soft">{`${model} · ${cost}`}</p>
        {text && <LongText text={text} />}
        {calls.map((call, index) => (
          <Message
            key={index}
            name={`${name} call ${index}`}
            from={`Calls ${call.name}`}
            text={call.problem ?? formatArguments(call.args)}
          />
        ))}
      </div>
    </>
  );
}

function Message({ name, from, text }: { name: string; from: string; text: string }) {
  const summary = (
    <span>
      <b>{from}</b> <span class="soft">{firstLine(text.trim(), 100)}</span>
    </span>
  );
  return (
    <Collapsible name={`message ${name}`} summary={summary}>
      <LongText text={text} isCode />
    </Collapsible>
  );
}
