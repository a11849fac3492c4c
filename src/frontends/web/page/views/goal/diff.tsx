import { useState } from "preact/hooks";
import { escapeInvisible } from "../../../../../base/escape-invisible.ts";
import { formatCount } from "../../../../../base/units.ts";
import type { ChangedFile, DiffLine } from "../../../../../operations/views/changed-files.ts";
import type { GoalView } from "../../../../../operations/views/goal-view.ts";
import { isActive } from "../../../../../state/queue/goal.ts";
import { download, get, useLoaded } from "../../api.ts";
import { Collapsible } from "../../components/layout.tsx";
import { PAGE_SIZE, Pager } from "../../components/navigation.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { showToast } from "../../components/toasts.tsx";
import { formatNumber } from "../../format.ts";
import { type UrlQuery, useQuery, withQuery } from "../../router.ts";

const LINES_AT_ONCE = 500;
/** Files start unfolded until the page has about this many lines. */
const LINES_UNFOLDED = 2000;
const SIGNS = { added: "+", removed: "−", same: "", hunk: "", note: "" };

type Files = { files: ChangedFile[]; total: number; added: number; removed: number };

/**
 * Loads data once for each URL. Reading a diff runs git, so it is not repeated on every change that the server reports.
 */
function useOnce<Data>(path: string, query: UrlQuery) {
  const key = withQuery(path, query);
  const { data, error } = useLoaded<{ key: string; value: Data }>(key, async (known) =>
    known?.key === key ? known : { key, value: await get<Data>(path, query) },
  );
  return { data: data?.value, error };
}

export function Diff({ goal }: { goal: GoalView }) {
  // The key reloads the diff whenever the goal has run again.
  if (goal.changed) return <FileList key={`${goal.status} ${goal.attempts} ${goal.finishedAt}`} id={goal.id} />;

  if (isActive(goal) || goal.status === "blocked")
    return <Empty title="No change yet">The diff shows here once there is work that has been checked.</Empty>;
  return <Empty title="No change">This goal changed no files, or its change has been cleared away.</Empty>;
}

function LineCounts({ added, removed }: Pick<ChangedFile, "added" | "removed">) {
  if (added === null || removed === null) return <span class="tally soft">binary</span>;
  return (
    <span class="tally">
      <ins>+{formatNumber(added)}</ins> <del>−{formatNumber(removed)}</del>
    </span>
  );
}

function FileList({ id }: { id: number }) {
  const loading = useOnce<Files>(`goals/${id}/files`, { offset: useQuery().offset, limit: PAGE_SIZE + 1 });
  const linesIn = (files: ChangedFile[]) =>
    files.reduce((sum, { added, removed }) => sum + Math.min(LINES_AT_ONCE, 20 + (added ?? 0) + (removed ?? 0)), 0);
  const save = () =>
    download(`goals/${id}/diff`, `goal-${id}.patch`).catch(({ message }: Error) => showToast(message, "warning"));

  return (
    <Loaded from={loading}>
      {({ files, total, added, removed }) => (
        <>
          <p class="spread">
            <span>
              {formatCount(total, "file")} changed <LineCounts added={added} removed={removed} />
            </span>
            <button type="button" class="quiet" onClick={save}>
              Download the patch
            </button>
          </p>
          {files.slice(0, PAGE_SIZE).map((file, index) => (
            <FileDiffPanel
              key={file.path}
              id={id}
              file={file}
              isOpen={linesIn(files.slice(0, index)) < LINES_UNFOLDED}
            />
          ))}
          <Pager items={files} />
        </>
      )}
    </Loaded>
  );
}

function FileDiffPanel({ id, file, isOpen }: { id: number; file: ChangedFile; isOpen: boolean }) {
  const summary = (
    <>
      <code>{escapeInvisible(file.from ? `${file.from} → ${file.path}` : file.path)}</code>
      <LineCounts {...file} />
    </>
  );
  return (
    <Collapsible class="card file" summary={summary} isOpen={isOpen}>
      <Lines id={id} file={file} offset={0} />
    </Collapsible>
  );
}

/** Shows one chunk of a file's diff, and a button that loads the next. */
function Lines({ id, file, offset }: { id: number; file: ChangedFile; offset: number }) {
  const [wantsMore, setWantsMore] = useState(false);
  const query = { path: file.path, from: file.from, offset, limit: LINES_AT_ONCE };
  const next = offset + LINES_AT_ONCE;

  return (
    <Loaded from={useOnce<{ lines: DiffLine[]; total: number }>(`goals/${id}/lines`, query)}>
      {({ lines, total }) => (
        <>
          <div class="patch">{lines.map(renderLine)}</div>
          {wantsMore && <Lines id={id} file={file} offset={next} />}
          {!wantsMore && total > next && (
            <button type="button" class="more" onClick={() => setWantsMore(true)}>
              Show more ({formatCount(total - next, "line")} left)
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}

function renderLine({ kind, text, before, after, cut }: DiffLine) {
  return (
    <div class={kind}>
      <i>{before}</i>
      <i>{after}</i>
      <i>{SIGNS[kind]}</i>
      <span>
        {text.replace(/\r$/, "").split("\t").map(escapeInvisible).join("\t")}
        {cut && <em> … and {formatNumber(cut)} more characters, which are in the patch</em>}
      </span>
    </div>
  );
}
