import { X } from "lucide-preact";
import { Store, useStore } from "../store";

const latest = new Store<{ text: string; bad: boolean } | undefined>(undefined);

function show(text: string, bad: boolean) {
  const toast = { text, bad };
  latest.set(toast);
  const readingMs = (bad ? 8000 : 5000) + 40 * text.length;
  setTimeout(() => latest.get() === toast && latest.set(undefined), readingMs);
}

/** Tells the outcome of a click. It floats over the page, so it moves nothing and outlives a change of page. */
export const say = (text: string) => show(text, false);

export const sayFailure = (text: string) => show(text, true);

export function Toasts() {
  const toast = useStore(latest);
  return (
    <div class="toasts" aria-live="polite">
      {toast && (
        <div class={toast.bad ? "notice bad" : "notice good"} role={toast.bad ? "alert" : undefined}>
          <p>{toast.text}</p>
          <button class="quiet" aria-label="Dismiss" onClick={() => latest.set(undefined)}>
            <X />
          </button>
        </div>
      )}
    </div>
  );
}
