import type { AttemptView } from "../../../operations/views/attempts.ts";
import type { CheckFailure } from "../../../state/trace/event.ts";

const MAX_ATTEMPTS_SHOWN = 5;

/** Each line of a check's output is marked, so that it cannot pass for goald's own text. */
export const describeFailure = ({ command, problems, total, output }: CheckFailure): string[] => [
  ...problems.map((problem) => `✗ ${problem}`),
  ...(total > problems.length ? [`and ${total - problems.length} more`] : []),
  ...(output
    ? [`The output of \`${command}\` ends with:`, ...output.split(/\r\n?|\n/).map((line) => `│ ${line}`.trimEnd())]
    : []),
];

/** Says why each of the latest attempts was rejected. A failure that a later attempt repeats is shown only there. */
export function describeRejections(attempts: AttemptView[]): string[] {
  const all = attempts.filter(({ accepted }) => !accepted);
  const rejected = all.slice(-MAX_ATTEMPTS_SHOWN);
  const detailed = rejected.findLast(({ failures }) => failures.length);
  const lines = rejected.flatMap((attempt) => [
    `${attempt.name}: ${attempt.why.split("\n")[0]}`,
    ...attempt.failures
      .flatMap((failure, index) => {
        const isRepeat = attempt !== detailed && failure.output === detailed?.failures[index]?.output;
        return isRepeat ? [] : describeFailure(failure);
      })
      .map((line) => `  ${line}`),
  ]);
  return all.length > rejected.length
    ? [`${all.length - rejected.length} earlier, which the log has`, ...lines]
    : lines;
}
