import { useQuery } from "@tanstack/preact-query";
import { useEffect, useRef } from "preact/hooks";
import { api, ok } from "./api";
import { Loaded, Page } from "./ui/layout";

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
  return { ...contract, servers: [{ url: location.origin }] };
}

export function ReferencePage() {
  const query = useQuery({ queryKey: ["form", "reference"], queryFn: loadReference, staleTime: Infinity, gcTime: Infinity });
  const download = (
    <a class="button" href="/openapi.json" download>
      openapi.json
    </a>
  );
  return (
    <Page title="API reference" tools={download}>
      <Loaded query={query}>{(spec) => <Swagger spec={spec} />}</Loaded>
    </Page>
  );
}

function Swagger({ spec }: { spec: object }) {
  const node = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const dark = matchMedia("(prefers-color-scheme: dark)");
    (dark.onchange = () => document.documentElement.classList.toggle("dark-mode", dark.matches))();
    SwaggerUIBundle({ domNode: node.current, spec, validatorUrl: null, docExpansion: "none", defaultModelsExpandDepth: -1 });
  }, [spec]);
  return <div class="card reference" ref={node} />;
}
