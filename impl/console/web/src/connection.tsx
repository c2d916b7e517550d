import { useEffect } from "preact/hooks";
import { api, noteSilence, ok, silentSince } from "./api";
import { reload } from "./data";
import { useStore } from "./store";
import { Time } from "./ui/text";

const askEveryMs = 2000;
const patienceMs = 6000;

/** Asks whether the server is there. A quiet event stream cannot tell an idle server from one that hangs. */
async function checkServer() {
  try {
    await ok(api.GET("/healthz", { signal: AbortSignal.timeout(patienceMs) }));
  } catch {
    return noteSilence();
  }
  if (silentSince.get()) void reload();
  silentSince.set(undefined);
}

/** Says so while the server does not answer, and reloads the page's data once it does again. */
export function ConnectionNotice() {
  const since = useStore(silentSince);
  useEffect(() => {
    const timer = setInterval(() => !document.hidden && void checkServer(), askEveryMs);
    return () => clearInterval(timer);
  }, []);
  return since ? (
    <p class="notice bad floating" role="alert">
      The server does not answer. It stopped <Time at={since} />, so this page may be out of date. What you type is kept.
    </p>
  ) : null;
}
