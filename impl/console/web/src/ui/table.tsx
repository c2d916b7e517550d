import type { ComponentChildren } from "preact";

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

export function Table<Row>({ rows, keyOf, columns, empty }: TableProps<Row>) {
  if (!rows.length) return <>{empty}</>;
  return (
    <div class="table">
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
          {rows.map((row) => (
            <tr key={keyOf(row)}>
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
  );
}

export function Pager({ back, on, names = ["Newer", "Older"] }: { back?: () => void; on?: () => void; names?: [string, string] }) {
  return back || on ? (
    <div class="row end">
      <button disabled={!back} onClick={back}>
        {names[0]}
      </button>
      <button disabled={!on} onClick={on}>
        {names[1]}
      </button>
    </div>
  ) : null;
}
