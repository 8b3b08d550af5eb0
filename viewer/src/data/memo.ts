/** Remembers the last result, for as long as the arguments stay the same objects. */
export function memo<Arguments extends unknown[], Result>(
  compute: (...values: Arguments) => Result,
): (...values: Arguments) => Result {
  let last: { values: Arguments; result: Result } | null = null;
  return (...values) => {
    if (!last?.values.every((value, i) => value === values[i])) last = { values, result: compute(...values) };
    return last.result;
  };
}

/** Computes its result when first asked. */
export function lazy<Result>(compute: () => Result): () => Result {
  return memo(compute);
}

/** A value that is computed from others when asked for, and again only once one of those has changed. */
export function derived<Inputs extends [unknown, ...unknown[]], Result>(
  inputs: () => Inputs,
  compute: (...values: NoInfer<Inputs>) => Result,
): () => Result {
  const remembered = memo(compute);
  return () => remembered(...inputs());
}
