import { Fragment } from "preact";
import { escapeInvisible } from "../../../../../base/escape-invisible.ts";
import { formatCount } from "../../../../../base/units.ts";
import type { ChangedFile, DiffLine, DiffPage } from "../../../../../operations/views/changed-files.ts";
import { useApiOnce } from "../../api.ts";
import { Loaded } from "../../components/states.tsx";
import { formatNumber } from "../../format.ts";
import { useViewState } from "../../tab-state.ts";
import { CommentField, type Comments, describePlace } from "./comments.tsx";

export const LINES_AT_ONCE = 500;
const SIGNS = { added: "+", removed: "−", same: "", hunk: "", note: "" };
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

export interface FileProps {
  id: number;
  file: ChangedFile;
  /** Shown above these lines of the new file. */
  remarks: { line: number; text: string }[];
  /** Absent if the goal cannot be revised. */
  comments: Comments | undefined;
}

/** Shows one chunk of a file's diff, and a button that loads the next. */
export function Lines({ offset, ...props }: FileProps & { offset: number }) {
  const { id, file } = props;
  const [wantsMore, setWantsMore] = useViewState(`more ${offset} ${file.path}`, false);
  const query = { path: file.path, from: file.from, offset, limit: LINES_AT_ONCE };
  const next = offset + LINES_AT_ONCE;

  return (
    <Loaded from={useApiOnce<DiffPage>(`goals/${id}/lines`, query)}>
      {(page) => (
        <>
          <Patch {...props} page={page} />
          {wantsMore && <Lines {...props} offset={next} />}
          {!wantsMore && page.total > next && (
            <button type="button" class="more" onClick={() => setWantsMore(true)}>
              Show more ({formatCount(page.total - next, "line")} left)
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}

function Patch({ file, remarks, comments, page: { lines, mixedLineEnds } }: FileProps & { page: DiffPage }) {
  const isCode = ({ before, after }: DiffLine) => (before ?? after) !== undefined;
  const first = lines.find(isCode);
  // A hunk starts with the lines that it removes.
  const remarkAt = new Map(
    remarks.flatMap((remark) => {
      const index = lines.findIndex(({ after }) => after === remark.line);
      return index < 0 ? [] : [[lines.slice(0, index).findLastIndex(({ kind }) => kind !== "removed") + 1, remark]];
    }),
  );

  return (
    <div class="patch">
      {lines.map((line, index) => {
        const { kind, text, before, after, cut } = line;
        const place = isCode(line) && comments && describePlace(file.path, line);
        const remark = remarkAt.get(index);
        const hasCr = text.endsWith("\r");
        return (
          <Fragment key={index}>
            {remark && <p class="remark warn">{remark.text}</p>}
            <div class={kind}>
              <i>{before}</i>
              <i>{after}</i>
              <i>{SIGNS[kind]}</i>
              <span>
                {text.replace(/\r$/, "").split("\t").map(escapeInvisible).join("\t")}
                {cut && <em> … and {formatNumber(cut)} more characters, which are in the patch</em>}
                {mixedLineEnds && isCode(line) && !cut && (hasCr || kind !== "same") && (
                  <i class="line-end">{hasCr ? "CRLF" : "LF"}</i>
                )}
              </span>
              {place && (
                <button
                  type="button"
                  aria-label={`Comment on ${place}`}
                  title="Comment on this line"
                  tabIndex={line === first ? 0 : -1}
                  onKeyDown={moveWithArrows}
                  onClick={() => comments.open(place, text)}
                />
              )}
            </div>
            {place && place in comments.all && <CommentField place={place} comments={comments} />}
          </Fragment>
        );
      })}
    </div>
  );
}

/** A file has one tab stop, and the arrow keys go from line to line. */
function moveWithArrows(event: KeyboardEvent): void {
  const step = STEPS[event.key];
  if (!step) return;
  const current = event.target as HTMLElement;
  const buttons = [...(current.closest(".file")?.querySelectorAll<HTMLElement>(".patch > div > button") ?? [])];
  buttons[buttons.indexOf(current) + step]?.focus();
  event.preventDefault();
}
