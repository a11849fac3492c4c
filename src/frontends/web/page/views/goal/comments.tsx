// Comments on the lines of a diff. They are collected, and then queued together as one revision.
import { useLayoutEffect, useRef } from "preact/hooks";
import { formatCount } from "../../../../../base/units.ts";
import type { DiffLine } from "../../../../../operations/views/changed-files.ts";
import { ActionButton } from "../../components/forms.tsx";
import { showError } from "../../components/toasts.tsx";
import { firstLine } from "../../format.ts";
import { readStored, useStoredState, writeStored } from "../../tab-state.ts";
import { queueAndOpen } from "./words.tsx";

export type Comments = ReturnType<typeof useComments>;

export const describePlace = (path: string, { before, after }: DiffLine) =>
  after === undefined ? `removed line ${before} of ${path}` : `line ${after} of ${path}`;

type CommentsByPlace = Record<string, { code: string; text: string }>;

const getKey = (id: number) => `comments ${id}`;
const listWritten = (id: number) =>
  Object.entries(readStored<CommentsByPlace>(getKey(id)) ?? {}).filter(([, { text }]) => text.trim());

/** Queues a revision that asks for `request` and for what the comments say. */
export async function queueRevision(id: number, request = ""): Promise<void> {
  const comments = listWritten(id).map(
    ([place, { code, text }]) => `${text.trim()}\nThis is about ${place}:\n> ${code}`,
  );
  await queueAndOpen(`goals/${id}/revise`, { text: [request, ...comments].join("\n\n") });
  writeStored(getKey(id), undefined);
}

export function useComments(id: number) {
  const [all, setAll] = useStoredState<CommentsByPlace>(getKey(id), {});
  const justOpened = useRef("");

  return {
    all,
    justOpened,
    open(place: string, code: string) {
      justOpened.current = place;
      setAll({ ...all, [place]: all[place] ?? { code: firstLine(code.trim()), text: "" } });
    },
    write: (place: string, text: string) => setAll({ ...all, [place]: { code: all[place]?.code ?? "", text } }),
    remove: (place: string) => setAll(Object.fromEntries(Object.entries(all).filter(([each]) => each !== place))),
    send: () => queueRevision(id).catch(showError),
  };
}

export function CommentField({ place, comments }: { place: string; comments: Comments }) {
  const field = useRef<HTMLTextAreaElement>(null);
  // A comment that comes back with the page must not take the focus, which would move the scroll position.
  useLayoutEffect(() => {
    if (comments.justOpened.current !== place) return;
    comments.justOpened.current = "";
    field.current?.focus();
  });

  return (
    <p class="comment">
      <textarea
        ref={field}
        rows={2}
        aria-label={`What should change in ${place}?`}
        placeholder="What should change here?"
        value={comments.all[place]?.text}
        onInput={({ currentTarget }) => comments.write(place, currentTarget.value)}
        onKeyDown={({ key, ctrlKey, metaKey, repeat }) =>
          key === "Enter" && (ctrlKey || metaKey) && !repeat && comments.send()
        }
      />
      <button type="button" class="quiet" onClick={() => comments.remove(place)}>
        Remove
      </button>
    </p>
  );
}

export function CommentBar({ id }: { id: number }) {
  const { length } = listWritten(id);
  if (!length) return <p class="soft">To have a line changed, click its number and write a comment.</p>;

  return (
    <div class="card spread comment-bar">
      <span>{formatCount(length, "comment")}</span>
      <ActionButton label="Queue revision" isPrimary act={() => queueRevision(id)} />
    </div>
  );
}

export function CommentReminder({ id }: { id: number }) {
  const { length } = listWritten(id);
  return length ? <p>This is sent together with your {formatCount(length, "comment")} on the diff.</p> : null;
}
