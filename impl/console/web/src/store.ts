import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside any page. Components that use it are drawn again when it changes. */
export class Store<Value> {
  private readonly listeners = new Set<() => void>();

  constructor(private current: Value) {}

  get = () => this.current;

  set(value: Value) {
    if (value === this.current) return;
    this.current = value;
    for (const listener of this.listeners) listener();
  }

  subscribe(listener: () => void) {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useStore<Value>(store: Store<Value>) {
  const [, setSeen] = useState(store.get());
  useLayoutEffect(() => {
    setSeen(store.get());
    return store.subscribe(() => setSeen(store.get()));
  }, [store]);
  return store.get();
}
