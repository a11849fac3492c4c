import type { Team } from "../config/teams.ts";
import type { Request } from "../queue/goal.ts";
import type { TeamRecord } from "../trace/team-records.ts";

/** Words by which a goal that opens like a question asks for a change after all. */
const ASKS_FOR_A_CHANGE =
  /(\b(and|then|also|please)|[.,;?:]) (fix|add|write|save|put|create|make|update|change|remove|delete|rename|mend)\b|\b(in|to|into) (a (new )?file|the (readme|docs|changelog|help)\b)|\b(summari[sz]e|explain|describe|list)\b.*\b(in|to|into|as) \S+\.(md|txt|json|csv)\b|^(how about|what about|why not)\b/i;

/** The teams that fit a goal, the best first: most tags in common, then the best record. */
export function route(
  teams: Team[],
  goal: { text: string; request: Request; isAimed: boolean },
  recordOf: (team: string) => TeamRecord,
): Team[] {
  const { text, request, isAimed } = goal;
  if (request.team) return teams.filter(({ name }) => name === request.team);

  const mustChange = isAimed || Boolean(request.run || request.executor);
  const able = teams.filter(({ readOnly }) => !(readOnly && mustChange));
  const suits = ({ when, readOnly }: Team) =>
    !(readOnly && ASKS_FOR_A_CHANGE.test(text)) && when.some((source) => new RegExp(source, "i").test(text));
  const inferred = able.findLast(suits)?.tags ?? ["code"];

  const wanted = request.tags.length ? request.tags : inferred;
  const overlap = ({ tags }: Team) => tags.filter((tag) => wanted.includes(tag)).length;
  // With one success and one failure added, a team that is new gets tried, and one run decides little.
  const rate = ({ name }: Team) => (recordOf(name).accepted + 1) / (recordOf(name).attempts + 2);

  const fitting = able.filter(overlap).sort((a, b) => overlap(b) - overlap(a) || rate(b) - rate(a));
  // Work is judged either as a change or as an answer, so it never passes from one kind of team to the other.
  const alike = fitting.filter(({ readOnly }) => readOnly === fitting[0]?.readOnly);
  return alike.length ? alike : teams.filter(({ name }) => name === "coder");
}

/** A team, then those that could take over from it. */
export const withPeers = (team: Team, teams: Team[]) => [
  team,
  ...teams.filter(
    (other) => other !== team && other.readOnly === team.readOnly && other.tags.some((tag) => team.tags.includes(tag)),
  ),
];
