import { escapeInvisible } from "../../../../../base/escape-invisible.ts";
import { formatCount } from "../../../../../base/units.ts";
import type { ChangedFile } from "../../../../../operations/views/changed-files.ts";
import type { GoalView } from "../../../../../operations/views/goal-view.ts";
import { isActive } from "../../../../../state/queue/goal.ts";
import { groupHunksToRead } from "../../../../../state/queue/receipt.ts";
import { download, useApiOnce } from "../../api.ts";
import { Badge } from "../../components/indicators.tsx";
import { Collapsible } from "../../components/layout.tsx";
import { PAGE_SIZE, Pager } from "../../components/navigation.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { showError } from "../../components/toasts.tsx";
import { formatNumber } from "../../format.ts";
import { useQuery } from "../../router.ts";
import { mayRevise } from "./actions.tsx";
import { CommentBar, useComments } from "./comments.tsx";
import { type FileProps, LINES_AT_ONCE, Lines } from "./diff-lines.tsx";

/** Files start unfolded until the page has about this many lines. */
const LINES_UNFOLDED = 2000;

type Files = { files: ChangedFile[]; total: number; added: number; removed: number };

export function Diff({ goal }: { goal: GoalView }) {
  // The key reloads the diff whenever the goal has run again.
  if (goal.changed) return <FileList key={`${goal.status} ${goal.attempts} ${goal.finishedAt}`} goal={goal} />;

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

function FileList({ goal }: { goal: GoalView }) {
  const { id, receipt } = goal;
  const comments = useComments(id);
  const remarks = (receipt ? groupHunksToRead(receipt) : []).flatMap(({ places, why }) =>
    places.map((place) => ({ ...place, text: `Read first: a hunk that ${why(1)}` })),
  );
  // Reading a diff runs git, which is too slow to repeat for every update.
  const loading = useApiOnce<Files>(`goals/${id}/files`, { offset: useQuery().offset, limit: PAGE_SIZE + 1 });
  const linesIn = (files: ChangedFile[]) =>
    files.reduce((sum, { added, removed }) => sum + Math.min(LINES_AT_ONCE, 20 + (added ?? 0) + (removed ?? 0)), 0);
  const save = () => download(`goals/${id}/diff`, `goal-${id}.patch`).catch(showError);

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
              remarks={remarks.filter((each) => each.file === file.path)}
              comments={mayRevise(goal) ? comments : undefined}
              isOpen={linesIn(files.slice(0, index)) < LINES_UNFOLDED}
            />
          ))}
          <Pager items={files} />
          {mayRevise(goal) && <CommentBar id={id} />}
        </>
      )}
    </Loaded>
  );
}

function FileDiffPanel({ isOpen, ...props }: FileProps & { isOpen: boolean }) {
  const { file, remarks } = props;
  const summary = (
    <>
      <code>{escapeInvisible(file.from ? `${file.from} → ${file.path}` : file.path)}</code>
      {remarks.length > 0 && <Badge tone="warn" text="read first" />}
      <LineCounts {...file} />
    </>
  );
  return (
    <Collapsible name={file.path} class="card file" summary={summary} isOpen={isOpen}>
      <Lines {...props} offset={0} />
    </Collapsible>
  );
}
