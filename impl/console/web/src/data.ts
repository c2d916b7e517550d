import { QueryClient, useQuery, type UseQueryOptions } from "@tanstack/preact-query";
import { useSearchParams } from "wouter-preact";
import { api, hasStatus, isUnanswered, ok } from "./api";

export const cache = new QueryClient({
  defaultOptions: { queries: { networkMode: "always", retry: (tries, error) => tries < 1 && isUnanswered(error) } },
});

// Events keep jobs and runs fresh. The inbox is polled, as are quotas, deletions and the reasons why a job waits.
cache.setQueryDefaults(["inbox"], { refetchInterval: 4000 });
cache.setQueryDefaults(["status"], { refetchInterval: 15_000 });
cache.setQueryDefaults(["jobs"], { refetchInterval: 30_000 });
cache.setQueryDefaults(["approvals"], { gcTime: 0, refetchInterval: 15_000 });
cache.setQueryDefaults(["stats"], { refetchInterval: 15_000 });
// The page of one thing is never drawn from the cache, since the thing may have been deleted.
cache.setQueryDefaults(["job"], { gcTime: 0, refetchInterval: 15_000 });
cache.setQueryDefaults(["runs", "one"], { gcTime: 0, refetchInterval: 15_000 });
cache.setQueryDefaults(["inbox", "message"], { gcTime: 0 });
// What fills a form is read once, so that it does not change under whoever edits it.
cache.setQueryDefaults(["form"], { gcTime: 0, refetchOnWindowFocus: false, refetchOnReconnect: false });

/** Loads again what the page shows, and forgets what other pages showed. */
export function reload() {
  cache.removeQueries({ type: "inactive" });
  return cache.invalidateQueries({ predicate: ({ queryKey, state }) => queryKey[0] !== "form" || state.data === undefined });
}

export const pageSize = 50;

/** What has been loaded so far, and why the last try failed, if it did. */
export interface Loading<Data> {
  data?: Data;
  error: Error | null;
}

type Options<Data> = Omit<UseQueryOptions<Data>, "queryKey" | "queryFn">;

/** Loads data and keeps it fresh. It outlasts a failed refresh, unless the server says that it is gone. */
export function useData<Data>(queryKey: unknown[], queryFn: () => Promise<Data>, options: Options<Data> = {}): Loading<Data> {
  const { data, error } = useQuery({ queryKey, queryFn, ...options });
  return { data: hasStatus(error, 403, 404) ? undefined : data, error };
}

export const useStatus = (enabled = true) => useData(["status"], () => ok(api.GET("/v1/bridge/status")), { enabled });

export interface Pages<Page> {
  query: Loading<Page>;
  /** Names the list, its filters and the page. */
  place: string;
  back?: () => void;
  on?: () => void;
}

/**
 * One page of a list at a time, so that its length never matters. The page's cursor is in the address, under `parameter`.
 * Those of the pages before it are in the history entry, so from a pasted address "back" leads to the first page.
 */
export function usePages<Page>(
  key: unknown[],
  load: (cursor: string | undefined) => Promise<Page>,
  nextOf: (page: Page) => string | number | null | undefined,
  parameter = "page",
): Pages<Page> {
  const [search, setSearch] = useSearchParams();
  const cursor = search.get(parameter) ?? undefined;
  const query = useData([...key, cursor], () => load(cursor));
  const next = query.data && nextOf(query.data);

  const earlier = (): string[] => history.state?.[parameter] ?? [];
  function turn(to: string | undefined, before: string[]) {
    const changed = new URLSearchParams(search);
    if (to) changed.set(parameter, to);
    else changed.delete(parameter);
    setSearch(changed, { state: { ...history.state, [parameter]: before } });
  }
  return {
    query,
    place: JSON.stringify([key, cursor]),
    back: cursor ? () => turn(earlier().at(-1), earlier().slice(0, -1)) : undefined,
    on: next ? () => turn(String(next), cursor ? [...earlier(), cursor] : []) : undefined,
  };
}

/** A list's filters, kept in the address under the names that the API gives them. A change leads to the first page. */
export function useFilters<Filters extends object>(...names: (keyof Filters & string)[]) {
  const [search, setSearch] = useSearchParams();
  const filters = Object.fromEntries(names.flatMap((name) => (search.get(name) ? [[name, search.get(name)]] : []))) as Partial<Filters>;
  type Changes = Partial<Record<keyof Filters, string>>;
  const withChanges = (changes: Changes) =>
    Object.entries<string>({ ...filters, ...changes } as Record<string, string>).filter(([, value]) => value);
  return {
    filters,
    any: Object.keys(filters).length > 0,
    set: (changes: Changes) => setSearch(withChanges(changes)),
    /** Sets a filter that is typed. Back undoes the whole text, not each pause in the typing. */
    type: (name: keyof Filters, text: string) => setSearch(withChanges({ [name]: text } as Changes), { replace: !!filters[name] }),
    clear: () => setSearch([]),
  };
}
