// These keep a click on what the user was looking at.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const doubleClickMs = 500;
const doubleClickPixels = 8;

/** After a click on a button or link, nothing takes another click until the pointer has moved or a moment has passed. */
export function guardAgainstDoubleClicks() {
  const page = document.documentElement;
  let first: MouseEvent | undefined;
  const release = () => page.classList.remove("clicked");
  addEventListener("click", (click) => {
    const byKeyboard = click.detail === 0;
    if (byKeyboard || !click.composedPath().some((node) => node instanceof Element && node.matches("button, a"))) return;
    first = click;
    page.classList.add("clicked");
    setTimeout(() => first === click && release(), doubleClickMs);
  });
  for (const type of ["pointermove", "pointerdown"] as const) {
    addEventListener(type, ({ clientX, clientY }) => {
      if (first && Math.hypot(clientX - first.clientX, clientY - first.clientY) > doubleClickPixels) release();
    });
  }
}

export interface Held<Row> {
  /** The rows to draw. One that is gone has left the list, and is drawn as it last was. */
  shown: { row: Row; key: string; gone: boolean }[];
  added: number;
  changed: boolean;
  release: () => void;
}

/** While `hold` is true, a list keeps its rows and their order, and only their content follows the server. */
export function useHeld<Row>(rows: Row[], keyOf: (row: Row) => string, hold: boolean): Held<Row> {
  const drawn = useRef<Held<Row>["shown"]>([]);
  const [, redraw] = useState({});
  const current = new Map(rows.map((row) => [keyOf(row), row]));
  drawn.current =
    hold && drawn.current.length > 0
      ? drawn.current.map(({ key, row }) => ({ key, row: current.get(key) ?? row, gone: !current.has(key) }))
      : rows.map((row) => ({ key: keyOf(row), row, gone: false }));

  const staying = drawn.current.filter(({ gone }) => !gone).length;
  return {
    shown: drawn.current,
    added: rows.length - staying,
    changed: staying < Math.max(rows.length, drawn.current.length),
    release() {
      drawn.current = [];
      redraw({});
    },
  };
}

/** The button that brings a held list up to date. */
export function Release({ held: { changed, added, release } }: { held: Held<unknown> }) {
  return changed ? (
    <button class="primary floating" onClick={release}>
      {added > 0 ? `Show ${added} new` : "Update the list"}
    </button>
  ) : null;
}

/** A box that never shrinks, so that what is below it stays in place when its form gives way to an outcome. */
export function KeepsHeight({ children }: { children: ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = box.current!;
    const watcher = new ResizeObserver(() => (element.style.minHeight = `${element.getBoundingClientRect().height}px`));
    watcher.observe(element);
    return () => watcher.disconnect();
  }, []);
  return (
    <div ref={box} class="keeps-height">
      {children}
    </div>
  );
}
