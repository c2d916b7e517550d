import { useState } from "preact/hooks";
import { Card } from "./layout";

export interface Bar {
  label: string;
  /** The heights of the two series. The second is stacked on the first. */
  values: [number, number];
  /** The bar in words. */
  says: string;
}

interface ChartProps {
  title: string;
  total: string;
  series: [string, string];
  /** Whether the second series is bad news. */
  alarming?: boolean;
  bars: Bar[];
  format: (value: number) => string;
}

/** A bar chart. The pointer or the arrow keys pick a bar to read. */
export function Chart({ title, total, series, alarming, bars, format }: ChartProps) {
  const [picked, pick] = useState<number>();
  const top = Math.max(...bars.map(({ values }) => values[0] + values[1]));
  const reading = picked === undefined ? undefined : bars[picked];
  const move = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) pick(((picked ?? 0) + step + bars.length) % bars.length);
  };
  return (
    <Card title={title} tools={<span class="figure">{total}</span>}>
      <div class={alarming ? "chart alarming" : "chart"}>
        <small>{top > 0 ? format(top) : "Nothing in this period"}</small>
        <div
          class="bars"
          role="img"
          aria-label={`${title}: ${total}. The arrow keys read each period.`}
          tabIndex={0}
          onKeyDown={move}
          onBlur={() => pick(undefined)}
          onPointerLeave={() => pick(undefined)}
        >
          {bars.map(({ values }, index) => (
            <div key={index} class={index === picked ? "picked" : undefined} onPointerEnter={() => pick(index)}>
              {values.map((value, which) => value > 0 && <i class={`series-${which}`} style={{ height: `${(value / top) * 100}%` }} />)}
            </div>
          ))}
        </div>
        <div class="row spread">
          <small>{bars[0]?.label}</small>
          <small>{bars.at(-1)?.label}</small>
        </div>
        <small class="legend" aria-live="polite">
          {reading
            ? `${reading.label}: ${reading.says}`
            : series.map((name, which) => (
                <span key={name}>
                  <i class={`series-${which}`} /> {name}
                </span>
              ))}
        </small>
      </div>
    </Card>
  );
}
