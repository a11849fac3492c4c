import { REDACTED } from "../../state/trace/redact.ts";
import type { AttemptPorts } from "../ports.ts";
import type { Validator } from "./validator.ts";

/**
 * Rejects a change that replaces a secret with its placeholder. The file tools refuse this too, but a command or an
 * outside agent can still do it.
 */
export const maskedSecretsValidator: Validator<AttemptPorts> = {
  name: "masked secrets",

  async judge({ spec, workspaceConfig: { repository }, work }, { redact }) {
    // The user's own command sees the real values, and may be meant to mask them.
    if (spec.executor === "command") return {};

    const diff = async (...flags: string[]) => String(await repository.diff(spec.start, work.tree, ...flags));
    const files = (await diff("--name-only", "-z", `-S${REDACTED}`)).split("\0").filter(Boolean);
    if (!files.length) return {};

    const lines = (await diff("--unified=0")).split("\n");
    const side = (sign: string) => lines.flatMap((line) => (line.startsWith(sign) ? line.slice(1) : [])).join("\n");
    const countMasks = (text: string) => text.split(REDACTED).length - 1;
    const countSecrets = (text: string) => countMasks(redact(text)) - countMasks(text);

    const [removed, added] = [side("-"), side("+")];
    if (countMasks(added) <= countMasks(removed) || countSecrets(added) >= countSecrets(removed)) return {};
    return {
      rejected: {
        why: `${REDACTED} was written in place of a secret, in ${files.join(", ")}`,
        feedback: `${REDACTED} stands for a secret that you were not shown. Edit around it, and move such a file with mv.`,
        revert: files,
      },
    };
  },
};
