import type { ComponentChildren } from "preact";
import type { LoadState } from "../api.ts";
import { refresh } from "../live.ts";
import { Prose } from "./text.tsx";

const TITLES: Record<number, string> = { 0: "Disconnected", 401: "Open the link from your terminal", 404: "Not found" };

export function Empty({ title, isPage, children }: { title: string; isPage?: boolean; children?: ComponentChildren }) {
  const Heading = isPage ? "h1" : "h2";
  return (
    <div class="empty">
      <Heading>{title}</Heading>
      <div>{children}</div>
    </div>
  );
}

export function ErrorMessage({ text }: { text: string | undefined }) {
  if (!text) return null;
  return (
    <p class="callout bad" role="alert">
      <Prose text={text} />
    </p>
  );
}

/** Renders its children once the data has loaded. A later error is shown above the last data. */
export function Loaded<Data>(props: { from: LoadState<Data>; children: (data: Data) => ComponentChildren }) {
  const { data, error } = props.from;
  if (data !== undefined) {
    return (
      <>
        <ErrorMessage text={error?.message} />
        {props.children(data)}
      </>
    );
  }
  if (!error) return <p class="loading">Loading…</p>;

  return (
    <Empty title={TITLES[error.status] ?? "That could not be loaded"}>
      <p role="alert">
        <Prose text={error.message} />
      </p>
      <button type="button" onClick={refresh}>
        Try again
      </button>
    </Empty>
  );
}
