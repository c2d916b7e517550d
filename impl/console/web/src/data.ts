import { keepPreviousData, QueryClient, useQuery } from "@tanstack/preact-query";
import { useState } from "preact/hooks";
import { useSearchParams } from "wouter-preact";
import { api, ok, Refusal } from "./api";

export const cache = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: (tries, error) => tries < 1 && !(error instanceof Refusal && error.status >= 400) },
    mutations: { networkMode: "always" },
  },
});

// Events keep jobs and runs fresh. The inbox has none, and nor have quotas or the passing of time.
cache.setQueryDefaults(["inbox"], { refetchInterval: 4000 });
cache.setQueryDefaults(["status"], { refetchInterval: 15_000 });
cache.setQueryDefaults(["jobs"], { refetchInterval: 30_000 });
cache.setQueryDefaults(["stats"], { refetchInterval: 15_000 });
// What fills a form is read once: a copy from the cache could be saved over someone else's change.
cache.setQueryDefaults(["form"], { gcTime: 0, refetchOnWindowFocus: false });

export const pageSize = 50;

export const useData = <Data>(queryKey: unknown[], queryFn: () => Promise<Data>, enabled = true) =>
  useQuery({ queryKey, queryFn, enabled });

export const useStatus = (enabled = true) => useData(["status"], () => ok(api.GET("/v1/bridge/status")), enabled);

/** One page of a list at a time, so that its length never matters. A new key starts again from the first. */
export function usePages<Page, Cursor>(
  key: unknown[],
  load: (cursor: Cursor | undefined) => Promise<Page>,
  nextOf: (page: Page) => Cursor | null | undefined,
) {
  const list = JSON.stringify(key);
  const [turned, setTurned] = useState({ list, cursors: [] as Cursor[] });
  const cursors = turned.list === list ? turned.cursors : [];
  const query = useQuery({ queryKey: [...key, cursors.at(-1)], queryFn: () => load(cursors.at(-1)), placeholderData: keepPreviousData });
  const next = query.data && !query.isPlaceholderData ? nextOf(query.data) : undefined;
  return {
    query,
    back: cursors.length ? () => setTurned({ list, cursors: cursors.slice(0, -1) }) : undefined,
    on: next ? () => setTurned({ list, cursors: [...cursors, next] }) : undefined,
  };
}

/** A list's filters, kept in the address under the names that the API gives them. */
export function useFilters<Filters extends object>(...names: (keyof Filters & string)[]) {
  const [search, setSearch] = useSearchParams();
  const filters = Object.fromEntries(names.flatMap((name) => (search.get(name) ? [[name, search.get(name)]] : []))) as Partial<Filters>;
  const set = (changes: Partial<Record<keyof Filters, string>>) =>
    setSearch(
      Object.entries<string>({ ...filters, ...changes } as Record<string, string>).filter(([, value]) => value),
      { replace: true },
    );
  return { filters, set, any: Object.keys(filters).length > 0, clear: () => setSearch([], { replace: true }) };
}
