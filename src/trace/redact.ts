export const REDACTED = "[redacted]";

/** Replaces secrets in every string of a JSON value. */
export type Redact = <Value>(value: Value) => Value;

// A shorter value, such as "true" or a port, would blank out ordinary text.
const SHORTEST_SECRET = 8;

export function redactor(secrets: string[]): Redact {
  const known = secrets.filter((secret) => secret.length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);

  const redact = (value: unknown): unknown => {
    if (typeof value === "string") return known.reduce((text, secret) => text.replaceAll(secret, REDACTED), value);
    if (Array.isArray(value)) return value.map(redact);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, redact(inner)]));
  };
  return (known.length ? redact : (value: unknown) => value) as Redact;
}

const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|AUTH|CRED|DSN|PRIVATE/i;

/** Masks those of a goal's variables that are secret by name or by look. `NODE_ENV=production` is not. */
export function redactorFor(variables: Record<string, string>): Redact {
  const looksSecret = (value: string) =>
    /:[^/]*@/.test(value) || (value.length >= 16 && /\d/.test(value) && !/[/\s]/.test(value));
  return redactor(
    Object.entries(variables).flatMap(([name, value]) => (SECRET_NAME.test(name) || looksSecret(value) ? value : [])),
  );
}
