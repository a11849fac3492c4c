// The dashboard's page imports this, so it must not import anything that needs Node.
import type { CheckKind } from "./check.ts";

export const problemNoun = (kind: CheckKind) => (kind === "test" ? "failure" : "error");
