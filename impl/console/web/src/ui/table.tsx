import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Pages } from "../data";
import { Loaded } from "./layout";
import { Release, useHeld } from "./steady";

export interface Column<Row> {
  name: string;
  cell: (row: Row) => ComponentChildren;
  /** The main column takes the spare width, and its link covers the row. An extra one is left out on a phone. */
  kind?: "main" | "extra";
}

interface TableProps<Row> {
  rows: Row[];
  keyOf: (row: Row) => string;
  columns: Column<Row>[];
  empty: ComponentChildren;
}

/** A finger gives no warning that it is about to land. */
const touchScreen = matchMedia("(hover: none)");

/** A table whose rows stay in place while the pointer or the keyboard is in it. */
export function Table<Row>({ rows, keyOf, columns, empty }: TableProps<Row>) {
  const box = useRef<HTMLDivElement>(null);
  const [, redraw] = useState({});
  const held = useHeld(rows, keyOf, touchScreen.matches || !!box.current?.matches(":hover, :has(:focus-visible)"));
  const leave = () => held.changed && setTimeout(() => redraw({})); // by then the focus has arrived wherever it is going
  if (!held.shown.length) return <>{empty}</>;
  return (
    <>
      <div class="table" ref={box} onPointerLeave={leave} onFocusOut={leave}>
        <table>
          <thead>
            <tr>
              {columns.map(({ name, kind }) => (
                <th key={name} class={kind}>
                  {name || <span class="unseen">Controls</span>}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {held.shown.map(({ key, row, gone }) => (
              <tr key={key} class={gone ? "gone" : undefined}>
                {columns.map(({ name, kind, cell }) => (
                  <td key={name} class={kind}>
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Release held={held} />
    </>
  );
}

type PagedProps<Page, Row> = Omit<TableProps<Row>, "rows"> & { pages: Pages<Page>; rowsOf: (page: Page) => Row[] };

export function PagedTable<Page, Row>({ pages, rowsOf, ...table }: PagedProps<Page, Row>) {
  return (
    <>
      <Loaded query={pages.query}>{(page) => <Table key={pages.place} rows={rowsOf(page)} {...table} />}</Loaded>
      <Pager pages={pages} />
    </>
  );
}

/** Turning a page leads to the top of the card or page that holds the list, for the eye and for the keyboard. */
export function Pager({ pages: { back, on }, names = ["Newer", "Older"] }: { pages: Pages<unknown>; names?: [string, string] }) {
  const box = useRef<HTMLDivElement>(null);
  function turn(go?: () => void) {
    const section = box.current?.closest("section, main");
    go?.();
    section?.scrollIntoView();
    section?.querySelector<HTMLElement>("h1, h2")?.focus({ preventScroll: true });
  }
  return back || on ? (
    <div class="row end" ref={box}>
      <button disabled={!back} onClick={() => turn(back)}>
        {names[0]}
      </button>
      <button disabled={!on} onClick={() => turn(on)}>
        {names[1]}
      </button>
    </div>
  ) : null;
}
