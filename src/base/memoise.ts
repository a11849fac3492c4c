/** Caches a function's result for each argument object. Use it only for objects that are never mutated. */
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
