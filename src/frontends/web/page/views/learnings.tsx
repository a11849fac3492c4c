import { formatCount } from "../../../../base/units.ts";
import type { LearningView } from "../../../../operations/learnings/manage.ts";
import { PageHeading } from "../components/layout.tsx";
import { PagedList, Search } from "../components/navigation.tsx";
import { Empty } from "../components/states.tsx";
import { Prose } from "../components/text.tsx";
import { baseName } from "../format.ts";
import { useQuery } from "../router.ts";
import { LearningActions, LearningBadges } from "./learning.tsx";
import { LearningTabs } from "./rules.tsx";

export function LearningsView() {
  const { q } = useQuery();
  const empty = q ? (
    <Empty title="No learning has those words">The search covers texts, tags and triggers.</Empty>
  ) : (
    <Empty title="Nothing learned yet">
      Goals leave learnings when they had to try twice. Add your own with <code>goal learnings add "…"</code>.
    </Empty>
  );

  return (
    <>
      <PageHeading title="Learnings" aside={<Search label="Search learnings" />}>
        What earlier goals tell later ones, and the evidence that it helps
      </PageHeading>
      <LearningTabs current="learnings" />
      <PagedList<LearningView> path="learnings" query={{ q }} empty={empty}>
        {(learnings) => (
          <ul class="card rows with-buttons">
            {learnings.map((learning) => (
              <Row key={learning.id} learning={learning} />
            ))}
          </ul>
        )}
      </PagedList>
    </>
  );
}

function Row({ learning }: { learning: LearningView }) {
  const { id, text, project, record, trials } = learning;
  return (
    <li>
      <div>
        <a class="title" href={`/learnings/${id}`}>
          <Prose text={text} />
        </a>
        <div class="standing">
          <LearningBadges learning={learning} />
          <p class="meta">
            <span>{project ? baseName(project) : "every project"}</span>
            <span>
              {record.seen
                ? `${record.accepted} of ${formatCount(record.seen, "attempt")} accepted`
                : "not recalled yet"}
            </span>
            {trials && <span>{`in trials, won ${trials.wins} and lost ${trials.losses}`}</span>}
          </p>
        </div>
      </div>
      <LearningActions learning={learning} />
    </li>
  );
}
