import { readFileSync, statSync } from "node:fs";
import { z } from "zod";
import { UserError } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { decodeBytes } from "../../base/text-file.ts";

const MAX_FILE_BYTES = 500 * 1024 * 1024;
const NAME = "\\w[\\w.-]*";

/** The published data sets hold these lists as JSON inside a string. */
const testNames = z.preprocess(
  (value) => (typeof value === "string" ? parseJson(value) : value),
  z.array(z.string(), "must be a list of test names"),
);
const text = z.string("must be text");

const instanceSchema = z.object({
  instance_id: text.regex(new RegExp(`^${NAME}$`), "must be a name of letters, digits, dots, dashes and underscores"),
  repo: text.regex(new RegExp(`^${NAME}/${NAME}$`), "must have the form owner/name"),
  base_commit: text.regex(/^[\da-f]{7,64}$/, "must be the hash of a commit"),
  problem_statement: text.regex(/\S/, "must not be empty"),
  patch: text.nullish(),
  test_patch: text,
  FAIL_TO_PASS: testNames,
  PASS_TO_PASS: testNames.default([]),
  created_at: z.coerce.date("must be a date").nullish(),
  version: z.coerce.string().nullish(),
});

export type Instance = z.infer<typeof instanceSchema>;

/** Reads JSON Lines, or one JSON array. A mistake in any instance is an error that names its line. */
export function readInstances(file: string): Instance[] {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new UserError(`There is no file ${file}. Name a JSON Lines file of SWE-bench instances.`);
  if (stats.size > MAX_FILE_BYTES) throw new UserError(`${file} is larger than the limit of 500 MiB. Split it.`);

  const content = decodeBytes(readFileSync(file));
  if (content.startsWith("PAR1")) throw new UserError(`${file} is a Parquet file. Convert it to JSON Lines first.`);
  const whole = parseJson(content);
  const entries = whole
    ? [whole].flat().map((value, index) => ({ place: `${file}, instance ${index + 1}`, value }))
    : content
        .split(/\r\n?|\n/)
        .flatMap((line, index) => (line.trim() ? { place: `${file}:${index + 1}`, value: parseJson(line) } : []));
  if (!entries.length) throw new UserError(`${file} holds no instances.`);

  const seen = new Set<string>();
  return entries.map(({ place, value }) => {
    if (typeof value !== "object" || !value)
      throw new UserError(`${place}: this is not a JSON object. Each line must hold one whole instance.`);

    const { data, error } = instanceSchema.safeParse(value);
    const [field = ""] = error?.issues[0]?.path ?? [];
    if (!data)
      throw new UserError(`${place}: ${String(field)} ${field in value ? error.issues[0]?.message : "is missing"}.`);
    if (seen.has(data.instance_id)) throw new UserError(`${place}: ${data.instance_id} comes twice. Keep one.`);
    seen.add(data.instance_id);
    return data;
  });
}
