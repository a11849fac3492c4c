import "./styles/page.css";
import { render } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { Empty } from "./components/states.tsx";
import { Toasts } from "./components/toasts.tsx";
import { keepFocusInPlace } from "./focus.ts";
import { connectionState, listenWhileVisible } from "./live.ts";
import { interceptLinks, usePath } from "./router.ts";
import { keepScrollPositions } from "./scroll.ts";
import { signIn } from "./token.ts";
import { BoardView } from "./views/board/board.tsx";
import { AllGoalsView } from "./views/board/goal-list.tsx";
import { RunPage } from "./views/evals/run.tsx";
import { EvalsView } from "./views/evals/runs.tsx";
import { TrialPage } from "./views/evals/trial.tsx";
import { GoalPage } from "./views/goal/goal.tsx";
import { LearningPage } from "./views/learning.tsx";
import { LearningsView } from "./views/learnings.tsx";
import { RulesView } from "./views/rules.tsx";
import { SchedulesView } from "./views/schedules/schedules.tsx";
import { TrendsView } from "./views/trends/trends.tsx";

const SECTIONS = [
  { name: "", label: "Board", View: BoardView },
  { name: "goals", label: "Goals", View: AllGoalsView },
  { name: "trends", label: "Trends", View: TrendsView },
  { name: "learnings", label: "Learnings", View: LearningsView },
  { name: "schedules", label: "Schedules", View: SchedulesView },
  { name: "evals", label: "Evals", View: EvalsView },
];

const CONNECTION_LABELS = {
  connecting: ["muted", "Connecting"],
  live: ["good", "Daemon running"],
  idle: ["muted", "Daemon stopped"],
  lost: ["bad", "Disconnected"],
} as const;

function View({ path }: { path: string }) {
  const [crash] = useErrorBoundary();
  if (crash) return <Empty title="This view could not be drawn">{`${crash}. Reload the page to try again.`}</Empty>;

  const [, section = "", id, tab] = path.split("/");
  if (section === "goals" && id) return <GoalPage id={id} tab={tab} />;
  if (section === "learnings" && id) return id === "rules" ? <RulesView /> : <LearningPage id={id} />;
  if (section === "evals" && id) return tab === "trial" ? <TrialPage runId={id} /> : <RunPage id={id} />;

  const Section = SECTIONS.find(({ name }) => name === section)?.View;
  if (Section) return <Section />;
  return (
    <Empty title="There is no such page" isPage>
      <a href="/">Go to the board</a>
    </Empty>
  );
}

function App() {
  const path = usePath();
  const [tone, state] = CONNECTION_LABELS[connectionState.useValue()];

  return (
    <>
      <header class="top">
        <a class="skip" href="#main">
          Skip to the content
        </a>
        <a class="brand" href="/">
          <img src="/icon.svg" alt="" width="22" height="22" />
          goal
        </a>
        <nav aria-label="Sections">
          {SECTIONS.map(({ name, label }) => (
            <a key={name} href={`/${name}`} aria-current={path.split("/")[1] === name ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
        <span class="link" role="status">
          <i class={`dot ${tone}`} />
          {state}
        </span>
      </header>
      <main id="main" tabIndex={-1}>
        <View key={path.split("/", 3).join("/")} path={path} />
      </main>
      <Toasts />
    </>
  );
}

signIn();
interceptLinks();
listenWhileVisible();
document.addEventListener("visibilitychange", listenWhileVisible);
// Another tab has signed in, with the token of a server that was started again.
addEventListener("storage", listenWhileVisible);
render(<App />, document.body);
keepScrollPositions();
keepFocusInPlace();
