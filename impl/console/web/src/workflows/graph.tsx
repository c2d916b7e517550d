import { Link } from "wouter-preact";
import type { Schema } from "../api";
import { Badge, toneOf } from "../ui/text";

export type Node = Schema["WorkflowStep"] & { does: string };

/** What a step is, in a few words. */
export function describe({ run, approval, merge, profile = "default", check }: Schema["TemplateStep"]) {
  if (run !== undefined) return "command";
  if (approval !== undefined) return "approval";
  return merge ? "merge" : `${profile}${check ? ", checked" : ""}`;
}

const [width, height, across, down] = [176, 66, 224, 82];

/** Puts each step one column to the right of the last that it needs. A step needs only earlier ones, so one pass is enough. */
function place(nodes: Node[]) {
  const placed: (Node & { x: number; y: number })[] = [];
  for (const node of nodes) {
    const x = Math.max(0, ...placed.filter(({ id }) => node.needs.includes(id)).map((needed) => needed.x + across));
    placed.push({ ...node, x, y: placed.filter((other) => other.x === x).length * down });
  }
  return placed;
}

/** An edge that passes a column runs in the gap below its row, so that no step hides it. */
function edge(from: { x: number; y: number }, to: { x: number; y: number }) {
  const gap = across - width;
  const bend = (x: number, y1: number, y2: number) => `C${x + gap / 2} ${y1} ${x + gap / 2} ${y2} ${x + gap} ${y2}`;
  const [x, y, end, lane] = [from.x + width, from.y + height / 2, to.y + height / 2, from.y + (height + down) / 2];
  return `M${x} ${y}` + (to.x - x === gap ? bend(x, y, end) : `${bend(x, y, lane)}H${to.x - gap}${bend(to.x - gap, lane, end)}`);
}

export function Graph({ nodes, running }: { nodes: Node[]; running?: boolean }) {
  const placed = place(nodes);
  const size = { width: Math.max(...placed.map(({ x }) => x)) + width, height: Math.max(...placed.map(({ y }) => y)) + down };
  return (
    <div class="graph" tabIndex={0} role="group" aria-label="Graph of steps">
      <svg {...size} aria-hidden>
        {placed.flatMap((to) => placed.filter(({ id, x }) => x < to.x && to.needs.includes(id)).map((from) => <path d={edge(from, to)} />))}
      </svg>
      <ol>
        {placed.map(({ id, needs, does, execution, jobId, status, x, y }) => (
          <li class={toneOf(status ?? "")} style={{ left: x, top: y, width, height }}>
            <span class="strong clip" title={id}>
              {jobId ? <Link href={`/jobs/${jobId}`}>{id}</Link> : id}
            </span>
            {needs.length > 0 && <span class="unseen">after {needs.join(", ")}</span>}
            <span class="row spread">
              <small class="clip">{does}</small>
              {running && <Badge of={execution === "approval" && status === "running" ? "waiting" : (status ?? "not_started")} />}
            </span>
          </li>
        ))}
      </ol>
    </div>
  );
}
