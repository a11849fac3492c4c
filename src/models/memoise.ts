/** Messages and tools are replaced, never changed in place, so what follows from one is worked out once. */
export function memoiseByIdentity<Part extends object, Result>(derive: (part: Part) => Result): (part: Part) => Result {
  const known = new WeakMap<Part, Result>();

  return (part) => {
    let result = known.get(part);
    if (result === undefined) {
      result = derive(part);
      known.set(part, result);
    }
    return result;
  };
}
