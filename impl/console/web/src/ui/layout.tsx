import { ChevronLeft, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Link, useLocation, useSearch } from "wouter-preact";
import { isUnanswered } from "../api";
import type { Loading } from "../data";

interface Titled {
  title: string;
  tools?: ComponentChildren;
  children?: ComponentChildren;
}

/** The filters that each page had last, so that the link up from a row's page leads to the list as it was left. */
const lastSearch = new Map<string, string>();

/** After Back or Forward, the browser restores the scroll position. */
let revisiting = false;
addEventListener("popstate", () => (revisiting = true));
addEventListener("pushState", () => (revisiting = false));

/** A page takes the focus when it opens, so that a keyboard or a screen reader starts at its top. */
export function Page({ title, about, up, tools, children }: Titled & { about?: ComponentChildren; up?: [name: string, href: string] }) {
  const heading = useRef<HTMLHeadingElement>(null);
  const [[path], search] = [useLocation(), useSearch()];
  useEffect(() => void lastSearch.set(path, location.search), [path, search]);
  useLayoutEffect(() => {
    if (!revisiting) scrollTo(0, 0);
    heading.current?.focus({ preventScroll: true });
  }, []);
  useEffect(() => void (document.title = `${title.slice(0, 80)} · Switchboard`), [title]);
  return (
    <div class="stack">
      <div class="page-head">
        {up && (
          <Link class="up" href={up[1] + (lastSearch.get(up[1]) ?? "")}>
            <ChevronLeft /> {up[0]}
          </Link>
        )}
        <div class="row spread">
          <h1 ref={heading} tabIndex={-1} class={title.length > 80 ? "long" : undefined}>
            {title}
          </h1>
          <div class="row">{tools}</div>
        </div>
        {about && <div class="row muted">{about}</div>}
      </div>
      {children}
    </div>
  );
}

export function Card({ title, tools, children }: Titled) {
  const id = useId();
  return (
    <section class="card stack" aria-labelledby={id}>
      <div class="row spread">
        <h2 id={id} tabIndex={-1}>
          {title}
        </h2>
        {tools}
      </div>
      {children}
    </section>
  );
}

export function Empty({ title, children }: Titled) {
  return (
    <div class="empty stack">
      <p class="strong">{title}</p>
      {children}
    </div>
  );
}

export function Problem({ error }: { error: Error | string | null | undefined }) {
  return error ? (
    <p class="notice bad" role="alert">
      {typeof error === "string" ? error : error.message}
    </p>
  ) : null;
}

/** Shows a query's data. What was loaded stays on the page when a refresh fails. ConnectionNotice reports a silent server. */
export function Loaded<Data>({ query, children }: { query: Loading<Data>; children: (data: Data) => ComponentChildren }) {
  return (
    <>
      {!(isUnanswered(query.error) && query.data !== undefined) && <Problem error={query.error} />}
      {query.data !== undefined ? children(query.data) : !query.error && <p class="loading muted">Loading…</p>}
    </>
  );
}

/** Names and values. One with no value is left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(of).map(
        ([name, value]) =>
          !!value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** Its content is made, and so loaded, only while it is open. */
export function Disclosure({
  summary,
  startsOpen = false,
  children,
}: {
  summary: ComponentChildren;
  startsOpen?: boolean;
  children: ComponentChildren;
}) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {open && <div class="stack">{children}</div>}
    </details>
  );
}

/** A button that opens a modal dialog. */
export function DialogButton({ label, title, primary, children }: Titled & { label: string; primary?: boolean }) {
  const [open, setOpen] = useState(false);
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => void (open && dialog.current?.showModal()), [open]);
  return (
    <>
      <button class={primary ? "primary" : undefined} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {label}
      </button>
      {open && (
        <dialog ref={dialog} class="card" aria-labelledby={id} onClose={() => setOpen(false)}>
          <div class="stack">
            <h2 id={id}>{title}</h2>
            {children}
          </div>
          <button class="quiet close" aria-label="Close" onClick={() => dialog.current?.close()}>
            <X />
          </button>
        </dialog>
      )}
    </>
  );
}
