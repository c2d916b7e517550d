import { QueryClientProvider, useQuery } from "@tanstack/preact-query";
import { render } from "preact";
import { Router } from "wouter-preact";
import { cache } from "./data";
import { Caller, findCaller } from "./session";
import { Shell } from "./shell";
import { SignIn } from "./sign-in";
import "./style/index.css";

function Console() {
  const caller = useQuery({ queryKey: ["caller"], queryFn: findCaller, retry: false, staleTime: Infinity });
  if (caller.isPending) return null;
  if (!caller.data) return <SignIn problem={caller.error} />;
  return (
    <Caller.Provider value={caller.data}>
      <Router base="/console">
        <Shell />
      </Router>
    </Caller.Provider>
  );
}

// A link that is pasted into an open console changes only the fragment, which loads nothing.
addEventListener("hashchange", () => location.hash.startsWith("#code=") && location.reload());

render(
  <QueryClientProvider client={cache}>
    <Console />
  </QueryClientProvider>,
  document.body,
);
