import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatDateTime, formatNumber, formatRelativeTime } from "../format.ts";
import { useViewState } from "../tab-state.ts";

const CHUNK_LENGTH = 10_000;

/** Shows a message, with the text between backticks formatted as code. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

/** Shows long text in chunks, so that the browser stays responsive. */
export function LongText({ text, isCode }: { text: string; isCode?: boolean }) {
  const [shown, setShown] = useViewState(`shown ${text.length} ${text.slice(0, 40)}`, CHUNK_LENGTH);
  return (
    <div class={isCode ? "code" : "lines"}>
      {text.slice(0, shown)}
      {text.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown + 5 * CHUNK_LENGTH)}>
          Show more ({formatNumber(text.length - shown)} characters left)
        </button>
      )}
    </div>
  );
}

export function RelativeTime({ time }: { time: string | null }) {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), 60_000);
    return () => clearInterval(timer);
  }, []);

  if (!time) return null;
  return (
    <time dateTime={time} title={formatDateTime(time)}>
      {formatRelativeTime(time)}
    </time>
  );
}

/** A list of labels and values. Empty values are left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  const known = Object.entries(of).filter(([, value]) => value);
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
