// State that outlasts Back and a reload. Session storage belongs to one tab.
import { useState } from "preact/hooks";

export function readStored<Value>(key: string): Value | undefined {
  return JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined;
}

export function writeStored(key: string, value: unknown): void {
  if (value === undefined) sessionStorage.removeItem(key);
  else sessionStorage.setItem(key, JSON.stringify(value));
}

/** Like `useState`. The key is read once. */
export function useStoredState<Value>(firstKey: string, initial: Value): [Value, (value: Value) => void] {
  const [key] = useState(firstKey);
  const [value, setValue] = useState(() => readStored<Value>(key) ?? initial);

  function set(next: Value): void {
    setValue(next);
    writeStored(key, next);
  }
  return [value, set];
}

/** State of the view at the current path. `name` must differ from the others in that view. */
export const useViewState = <Value>(name: string, initial: Value) =>
  useStoredState(`${location.pathname} ${name}`, initial);
