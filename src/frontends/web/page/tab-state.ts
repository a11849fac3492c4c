// State that outlasts Back and a reload. Session storage belongs to one tab, and ends with it.
import { useState } from "preact/hooks";

export function readStored<Value>(key: string): Value | undefined {
  return JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined;
}

export function writeStored(key: string, value: unknown): void {
  if (value === undefined) sessionStorage.removeItem(key);
  else sessionStorage.setItem(key, JSON.stringify(value));
}

/** Like `useState`, for the current path. `name` must differ from the others in that view. */
export function useViewState<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const [key] = useState(`${location.pathname} ${name}`);
  const [value, setValue] = useState(() => readStored<Value>(key) ?? initial);

  function set(next: Value): void {
    writeStored(key, next);
    setValue(next);
  }
  return [value, set];
}
