import type { Team } from "../../base/config/teams.ts";
import type { GoalRequest } from "../../state/queue/goal.ts";
import type { TeamRecord } from "../../state/trace/team-records.ts";

/** Words by which a goal that opens like a question asks for a change after all. */
const ASKS_FOR_A_CHANGE =
  /(\b(and|then|also|please)|[.,;?:]) (fix|add|write|save|put|create|make|update|change|remove|delete|rename|mend)\b|\b(in|to|into) (a (new )?file|the (readme|docs|changelog|help)\b)|\b(summari[sz]e|explain|describe|list)\b.*\b(in|to|into|as) \S+\.(md|txt|json|csv)\b|^(how about|what about|why not)\b/i;

/** The teams that fit a goal, the best first: most tags in common, then the best record. */
export function rankTeams(
  teams: Team[],
  goal: { text: string; request: GoalRequest; isAimed: boolean },
  findRecord: (team: string) => TeamRecord,
): Team[] {
  const { text, request, isAimed } = goal;
  if (request.team) return teams.filter(({ name }) => name === request.team);

  const mustChange = isAimed || Boolean(request.run || request.executor);
  const eligible = teams.filter(({ readOnly }) => !(readOnly && mustChange));
  const suits = ({ when, readOnly }: Team) =>
    !(readOnly && ASKS_FOR_A_CHANGE.test(text)) && when.some((source) => new RegExp(source, "i").test(text));
  const inferred = eligible.findLast(suits)?.tags ?? ["code"];

  const wanted = request.tags.length ? request.tags : inferred;
  const overlap = ({ tags }: Team) => tags.filter((tag) => wanted.includes(tag)).length;
  // With one success and one failure added, a team that is new gets tried, and one run decides little.
  const rate = ({ name }: Team) => (findRecord(name).accepted + 1) / (findRecord(name).attempts + 2);

  const fitting = eligible.filter(overlap).sort((a, b) => overlap(b) - overlap(a) || rate(b) - rate(a));
  // Work is judged either as a change or as an answer, so it never passes from one kind of team to the other.
  const sameKind = fitting.filter(({ readOnly }) => readOnly === fitting[0]?.readOnly);
  return sameKind.length ? sameKind : teams.filter(({ name }) => name === "coder");
}

/** A team, then those that could take over from it. */
export const withFallbackTeams = (team: Team, teams: Team[]) => [
  team,
  ...teams.filter(
    (other) => other !== team && other.readOnly === team.readOnly && other.tags.some((tag) => team.tags.includes(tag)),
  ),
];
