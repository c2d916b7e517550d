import { QueryClientProvider } from "@tanstack/preact-query";
import { render } from "preact";
import { Router } from "wouter-preact";
import { isUnanswered } from "./api";
import { ConnectionNotice } from "./connection";
import { cache, useData } from "./data";
import { Caller, findCaller, followOtherTabs } from "./session";
import { Shell } from "./shell";
import { SignIn } from "./sign-in";
import "./style/index.css";
import { guardAgainstDoubleClicks } from "./ui/steady";
import { Toasts } from "./ui/toast";

function Console() {
  const caller = useData(["caller"], findCaller, { retry: false, staleTime: Infinity });
  if (caller.data) {
    return (
      <Caller.Provider value={caller.data}>
        <Router base="/console">
          <Shell />
        </Router>
      </Caller.Provider>
    );
  }
  const known = caller.data === null || (caller.error && !isUnanswered(caller.error));
  return known ? <SignIn problem={caller.error} /> : null;
}

// A link that is pasted into an open console changes only the fragment, which loads nothing.
addEventListener("hashchange", () => location.hash.startsWith("#code=") && location.reload());
followOtherTabs();
guardAgainstDoubleClicks();

render(
  <QueryClientProvider client={cache}>
    <Console />
    <ConnectionNotice />
    <Toasts />
  </QueryClientProvider>,
  document.body,
);
