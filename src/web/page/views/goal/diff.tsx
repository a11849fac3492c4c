import { useState } from "preact/hooks";
import { visible } from "../../../../approvals/visible.ts";
import { counted } from "../../../../config/units.ts";
import type { ChangedFile, DiffLine } from "../../../../operations/changed-files.ts";
import type { GoalView } from "../../../../operations/view.ts";
import { isActive } from "../../../../queue/goal.ts";
import { download, get, useLoaded } from "../../api.ts";
import { number } from "../../format.ts";
import { PAGE, Pager } from "../../parts/browse.tsx";
import { Fold } from "../../parts/layout.tsx";
import { notify } from "../../parts/notices.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { type Query, useQuery, withQuery } from "../../router.ts";

const LINES_AT_ONCE = 500;
/** Files start unfolded until the page has about this many lines. */
const LINES_UNFOLDED = 2000;
const SIGNS = { added: "+", removed: "−", same: "", hunk: "", note: "" };

type Files = { files: ChangedFile[]; total: number; added: number; removed: number };

/** Reading a diff runs git, so news alone does not read it again. */
function useOnce<Data>(path: string, query: Query) {
  const key = withQuery(path, query);
  const { data, error } = useLoaded<{ key: string; value: Data }>(key, async (known) =>
    known?.key === key ? known : { key, value: await get<Data>(path, query) },
  );
  return { data: data?.value, error };
}

export function Diff({ goal }: { goal: GoalView }) {
  // A goal's change is new whenever it has run again.
  if (goal.changed) return <FileList key={`${goal.status} ${goal.attempts} ${goal.finishedAt}`} id={goal.id} />;

  if (isActive(goal) || goal.status === "blocked")
    return <Empty title="No change yet">The diff shows here once there is work that has been checked.</Empty>;
  return <Empty title="No change">This goal changed no files, or its change has been cleared away.</Empty>;
}

function Tally({ added, removed }: Pick<ChangedFile, "added" | "removed">) {
  if (added === null || removed === null) return <span class="tally soft">binary</span>;
  return (
    <span class="tally">
      <ins>+{number(added)}</ins> <del>−{number(removed)}</del>
    </span>
  );
}

function FileList({ id }: { id: number }) {
  const loading = useOnce<Files>(`goals/${id}/files`, { offset: useQuery().offset, limit: PAGE + 1 });
  const linesIn = (files: ChangedFile[]) =>
    files.reduce((sum, { added, removed }) => sum + Math.min(LINES_AT_ONCE, 20 + (added ?? 0) + (removed ?? 0)), 0);
  const save = () =>
    download(`goals/${id}/diff`, `goal-${id}.patch`).catch(({ message }: Error) => notify(message, "warning"));

  return (
    <Loaded from={loading}>
      {({ files, total, added, removed }) => (
        <>
          <p class="spread">
            <span>
              {counted(total, "file")} changed <Tally added={added} removed={removed} />
            </span>
            <button type="button" class="quiet" onClick={save}>
              Download the patch
            </button>
          </p>
          {files.slice(0, PAGE).map((file, index) => (
            <File key={file.path} id={id} file={file} isOpen={linesIn(files.slice(0, index)) < LINES_UNFOLDED} />
          ))}
          <Pager items={files} />
        </>
      )}
    </Loaded>
  );
}

function File({ id, file, isOpen }: { id: number; file: ChangedFile; isOpen: boolean }) {
  const summary = (
    <>
      <code>{visible(file.from ? `${file.from} → ${file.path}` : file.path)}</code>
      <Tally {...file} />
    </>
  );
  return (
    <Fold class="card file" summary={summary} isOpen={isOpen}>
      <Lines id={id} file={file} offset={0} />
    </Fold>
  );
}

/** One stretch of a file, and a button that gives way to the next. */
function Lines({ id, file, offset }: { id: number; file: ChangedFile; offset: number }) {
  const [wantsMore, setWantsMore] = useState(false);
  const query = { path: file.path, from: file.from, offset, limit: LINES_AT_ONCE };
  const next = offset + LINES_AT_ONCE;

  return (
    <Loaded from={useOnce<{ lines: DiffLine[]; total: number }>(`goals/${id}/lines`, query)}>
      {({ lines, total }) => (
        <>
          <div class="patch">{lines.map(lineOf)}</div>
          {wantsMore && <Lines id={id} file={file} offset={next} />}
          {!wantsMore && total > next && (
            <button type="button" class="more" onClick={() => setWantsMore(true)}>
              Show more ({counted(total - next, "line")} left)
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}

function lineOf({ kind, text, before, after, cut }: DiffLine) {
  return (
    <div class={kind}>
      <i>{before}</i>
      <i>{after}</i>
      <i>{SIGNS[kind]}</i>
      <span>
        {text.replace(/\r$/, "").split("\t").map(visible).join("\t")}
        {cut && <em> … and {number(cut)} more characters, which are in the patch</em>}
      </span>
    </div>
  );
}
