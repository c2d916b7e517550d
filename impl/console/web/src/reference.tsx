import { useEffect, useRef } from "preact/hooks";
import { api, ok, sessionKey } from "./api";
import { useData, useFilters } from "./data";
import { Search } from "./ui/inputs";
import { Empty, Loaded, Page } from "./ui/layout";

declare const SwaggerUIBundle: (options: object) => void;

const load = (element: HTMLElement) =>
  new Promise((resolve, reject) => {
    element.onload = resolve;
    element.onerror = () => reject(new Error("The reference did not load."));
    document.head.append(element);
  });

/** Swagger UI is ten times the size of the console, so only this page loads it. */
async function loadReference() {
  const [contract] = await Promise.all([
    ok(api.GET("/openapi.json")),
    load(Object.assign(document.createElement("script"), { src: "/console/assets/swagger-ui-bundle.js" })),
    load(Object.assign(document.createElement("link"), { rel: "stylesheet", href: "/console/assets/swagger-ui.css" })),
  ]);
  return { ...(contract as unknown as Contract), servers: [{ url: location.origin }] };
}

/** The parts of an OpenAPI document that this page reads. */
interface Contract {
  tags: { name: string }[];
  paths: Record<string, Record<string, Operation>>;
}

interface Operation {
  tags: string[];
  operationId: string;
  summary: string;
  description?: string;
  security?: { token?: string[] }[];
}

/** Swagger UI shows scopes only for OAuth. */
function withScopes(operation: Operation): Operation {
  const choices = (operation.security ?? []).map(({ token }) => (token ? token.join(" and ") || "any token" : "no token"));
  return { ...operation, summary: `${operation.summary} (needs ${choices.join(", or ") || "no token"})` };
}

/** The contract with only the operations that hold every word of the search. */
function narrowed(contract: Contract, search: string): Contract {
  const wanted = search.toLowerCase().split(/\s+/);
  const paths: Contract["paths"] = {};
  const tags = new Set<string>();
  for (const [path, { parameters, ...methods }] of Object.entries(contract.paths)) {
    for (const [method, described] of Object.entries(methods)) {
      const operation = withScopes(described);
      const text = [method, path, operation.operationId, operation.summary, operation.description].join(" ").toLowerCase();
      if (!wanted.every((word) => text.includes(word))) continue;
      paths[path] = { ...(parameters && { parameters }), ...paths[path], [method]: operation };
      for (const tag of operation.tags) tags.add(tag);
    }
  }
  return { ...contract, paths, tags: contract.tags.filter(({ name }) => tags.has(name)) };
}

export function ReferencePage() {
  const query = useData(["form", "reference"], loadReference, { staleTime: Infinity, gcTime: Infinity });
  const { filters, type } = useFilters<{ q: string }>("q");
  const tools = (
    <>
      <Search label="Search" hint="Search routes and scopes" value={filters.q} onSearch={(text) => type("q", text)} />
      <a class="button" href="/openapi.json" download>
        openapi.json
      </a>
    </>
  );
  return (
    <Page title="API reference" about="“Try it out” calls this server as you, unless you authorize it with another token." tools={tools}>
      <Loaded query={query}>
        {(contract) => {
          const spec = narrowed(contract, filters.q ?? "");
          return spec.tags.length ? <Swagger key={filters.q} spec={spec} searched={!!filters.q} /> : <Empty title="No route matches." />;
        }}
      </Loaded>
    </Page>
  );
}

function withSession(request: { headers: Record<string, string> }) {
  request.headers.Authorization ??= `Bearer ${localStorage.getItem(sessionKey)}`;
  return request;
}

function Swagger({ spec, searched }: { spec: object; searched: boolean }) {
  const node = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const dark = matchMedia("(prefers-color-scheme: dark)");
    (dark.onchange = () => document.documentElement.classList.toggle("dark-mode", dark.matches))();
    SwaggerUIBundle({
      domNode: node.current,
      spec,
      validatorUrl: null,
      docExpansion: searched ? "list" : "none",
      defaultModelsExpandDepth: -1,
      requestInterceptor: withSession,
      showMutatedRequest: false, // keeps the session out of the curl command that it shows
    });
  }, []);
  return <div class={searched ? "card reference searched" : "card reference"} ref={node} />;
}
