// What someone has typed and not yet sent. It is kept in the tab's session storage, so it outlives a refresh, a visit to
// another page and a lapsed session. Signing out erases it.
import { parseExactly } from "./json";
import { Store } from "./store";

const writeAfterMs = 300;

const stores = new Map<string, Store<unknown>>();
const unwritten = new Set<string>();
let principal = "";

/** Says whose text is kept from now on. Someone else who signs in to this tab does not get it. */
export const keepFor = (id: string) => void (principal = id);

/** The store with this name. Setting it to undefined forgets it. */
export function kept<Value>(name: string) {
  const key = `${principal}:${name}`;
  if (!stores.has(key)) {
    const text = sessionStorage.getItem(key);
    const store = new Store(text ? parseExactly(text) : undefined);
    store.subscribe(() => {
      if (unwritten.size === 0) setTimeout(write, writeAfterMs);
      unwritten.add(key);
    });
    stores.set(key, store);
  }
  return stores.get(key) as Store<Value | undefined>;
}

function write() {
  for (const key of unwritten) {
    const value = stores.get(key)?.get();
    sessionStorage.removeItem(key);
    try {
      if (value !== undefined) sessionStorage.setItem(key, JSON.stringify(value));
    } catch {
      // The storage is full. The text is still in memory, until the page is loaded again.
    }
  }
  unwritten.clear();
}

addEventListener("pagehide", write);

export function forgetAllKept() {
  stores.clear();
  sessionStorage.clear();
}
