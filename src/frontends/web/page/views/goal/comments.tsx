// Comments on the lines of a diff. They are collected, and then queued together as one revision.
import { useLayoutEffect, useRef } from "preact/hooks";
import { formatCount } from "../../../../../base/units.ts";
import type { DiffLine } from "../../../../../operations/views/changed-files.ts";
import { ActionButton } from "../../components/forms.tsx";
import { firstLine } from "../../format.ts";
import { useViewState } from "../../tab-state.ts";
import { queueAndOpen } from "./words.tsx";

export type Comments = ReturnType<typeof useComments>;

export const describePlace = (path: string, { before, after }: DiffLine) =>
  after === undefined ? `removed line ${before} of ${path}` : `line ${after} of ${path}`;

export function useComments() {
  const [all, setAll] = useViewState<Record<string, { code: string; text: string }>>("comments", {});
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
    clear: () => setAll({}),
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
      />
      <button type="button" class="quiet" onClick={() => comments.remove(place)}>
        Remove
      </button>
    </p>
  );
}

export function CommentBar({ id, comments }: { id: number; comments: Comments }) {
  const written = Object.entries(comments.all).filter(([, { text }]) => text.trim());
  if (!written.length) return <p class="soft">To have a line changed, click its number and write a comment.</p>;

  const text = written
    .map(([place, { code, text }]) => `${text.trim()}\nThis is about ${place}:\n> ${code}`)
    .join("\n\n");
  return (
    <div class="card spread comment-bar">
      <span>{formatCount(written.length, "comment")}</span>
      <ActionButton
        label="Queue revision"
        isPrimary
        act={() => queueAndOpen(`goals/${id}/revise`, { text }).then(comments.clear)}
      />
    </div>
  );
}
