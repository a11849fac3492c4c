import type { Team } from "../../base/config/teams.ts";
import type { GoalRequest } from "../../state/queue/goal.ts";
import type { TeamRecord } from "../../state/trace/team-records.ts";

/** Matches a goal that starts like a question but also asks for a change. */
const ASKS_FOR_A_CHANGE =
  /(\b(and|then|also|please)|[.,;?:]) (fix|add|write|save|put|create|make|update|change|remove|delete|rename|mend)\b|\b(in|to|into) (a (new )?file|the (readme|docs|changelog|help)\b)|\b(summari[sz]e|explain|describe|list)\b.*\b(in|to|into|as) \S+\.(md|txt|json|csv)\b|^(how about|what about|why not)\b/i;

/** Returns the teams that fit a goal. Those with the most matching tags come first, then those with the best record. */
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
  // Adding one success and one failure gives a new team a chance, and keeps a single result from deciding the order.
  const rate = ({ name }: Team) => (findRecord(name).accepted + 1) / (findRecord(name).attempts + 2);

  const fitting = eligible.filter(overlap).sort((a, b) => overlap(b) - overlap(a) || rate(b) - rate(a));
  // Changes and answers are validated differently, so work never passes between a writing team and a read-only one.
  const sameKind = fitting.filter(({ readOnly }) => readOnly === fitting[0]?.readOnly);
  return sameKind.length ? sameKind : teams.filter(({ name }) => name === "coder");
}

/** Returns `team`, followed by the teams that could take over from it. */
export const withFallbackTeams = (team: Team, teams: Team[]) => [
  team,
  ...teams.filter(
    (other) => other !== team && other.readOnly === team.readOnly && other.tags.some((tag) => team.tags.includes(tag)),
  ),
];
