import { diffLines } from "diff";
import type { Schema } from "../api";
import { isObject } from "../json";

const marked = (mark: string, text: string) =>
  text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => mark + line);

/** What a tool did to a file, as the lines of a unified diff. It is undefined for any other tool. */
export function changedLines({ file, input }: Schema["ToolObservation"]): string[] | undefined {
  if (!file || file.operation === "read" || !isObject(input)) return;
  const { content, old_string: before, new_string: after, diff } = input;
  // Claude Code gives a whole file or a replacement. Codex gives a diff or, for a file that it adds or deletes, the content.
  if (typeof content === "string") return marked("+", content);
  if (typeof before === "string" && typeof after === "string") {
    const parts = diffLines(before, after, { timeout: 500 });
    return parts?.flatMap((part) => marked(part.added ? "+" : part.removed ? "-" : " ", part.value));
  }
  if (typeof diff === "string") {
    const kind = isObject(input.kind) ? input.kind.type : input.kind;
    return marked(kind === "add" ? "+" : kind === "delete" ? "-" : "", diff);
  }
}

export function Diff({ lines }: { lines: string[] }) {
  return (
    <pre class="diff" tabIndex={0}>
      {lines.map((line) => (line[0] === "+" ? <ins>{line}</ins> : line[0] === "-" ? <del>{line}</del> : <span>{line}</span>))}
    </pre>
  );
}
