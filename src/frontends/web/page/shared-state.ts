import { useLayoutEffect, useState } from "preact/hooks";

/** A value that components can subscribe to, and that any code can set. */
export function sharedState<Value>(initial: Value) {
  let current = initial;
  const subscribers = new Set<(value: Value) => void>();

  function useValue(): Value {
    const [, rerender] = useState(current);
    useLayoutEffect(() => {
      subscribers.add(rerender);
      rerender(current);
      return () => void subscribers.delete(rerender);
    }, []);
    return current;
  }

  function set(value: Value): void {
    current = value;
    for (const rerender of subscribers) rerender(value);
  }

  return { useValue, set, get: () => current };
}
