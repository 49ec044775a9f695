/** A query makes hundreds of reads, most of them from memory. These let such a read answer without a promise. */
export type Awaitable<T> = T | Promise<T>;

export function after<T, U>(value: Awaitable<T>, next: (value: T) => Awaitable<U>): Awaitable<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** `Promise.all` of what `read` gives for each item. */
export function gather<T, U>(items: readonly T[], read: (item: T) => Awaitable<U>): Awaitable<U[]> {
  const values: Awaitable<U>[] = [];
  let waits = false;
  for (const item of items) {
    try {
      values.push(read(item));
    } catch (error) {
      // Throwing here would leave the earlier promises with nobody to hear of their failure.
      values.push(Promise.reject(error));
    }
    waits ||= values[values.length - 1] instanceof Promise;
  }
  return waits ? Promise.all(values) : (values as U[]);
}
