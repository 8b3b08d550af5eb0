/** Small tools for flat arrays and the trees kept in them. */

/** The first index from `low` and below `high` at which `isBefore` is false. */
export function partitionPoint(low: number, high: number, isBefore: (index: number) => boolean): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The number of values below `limit` in an ascending column, of which the first `known` are. */
export function countBelow(column: Float64Array, limit: number, known = 0): number {
  let step = 1;
  for (; known + step <= column.length && column[known + step - 1] < limit; step *= 2) known += step;
  for (; step >= 1; step >>= 1) if (known + step <= column.length && column[known + step - 1] < limit) known += step;
  return known;
}

/** The children of each entry of a tree, as lists that end in 0. */
export interface Links {
  firstChild: Int32Array;
  nextSibling: Int32Array;
}

export function linkChildren(parent: ArrayLike<number>): Links {
  const firstChild = new Int32Array(parent.length);
  const nextSibling = new Int32Array(parent.length);
  for (let i = parent.length - 1; i > 0; i--) {
    nextSibling[i] = firstChild[parent[i]];
    firstChild[parent[i]] = i;
  }
  return { firstChild, nextSibling };
}

/** Marks the entries whose key no ancestor has. Only these add to a total, so that recursion counts once. */
export function markOutermost(parent: ArrayLike<number>, key: ArrayLike<number>, keyCount: number): Uint8Array {
  const { firstChild: unvisited, nextSibling } = linkChildren(parent);
  const onPath = new Int32Array(keyCount);
  const outermost = new Uint8Array(parent.length);
  for (let at = 0; at || unvisited[at];) {
    const child = unvisited[at];
    if (child) {
      unvisited[at] = nextSibling[child];
      outermost[child] = onPath[key[child]]++ ? 0 : 1;
      at = child;
    } else {
      onPath[key[at]]--;
      at = parent[at];
    }
  }
  return outermost;
}

/** For each entry of a tree, its own value plus those of all below it. */
export function subtreeSums(parent: ArrayLike<number>, own: ArrayLike<number>): Float64Array {
  const sums = new Float64Array(own);
  for (let i = sums.length - 1; i > 0; i--) sums[parent[i]] += sums[i];
  return sums;
}

/** The entry under `key`, which `make` supplies the first time. */
export function entry<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}
