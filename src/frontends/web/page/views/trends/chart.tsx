import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";

const HEIGHT = 210;

export interface Plot {
  labels: string[];
  /** A line's one series, or the layers of stacked bars from the bottom. */
  series: (number | null)[][];
  /** Drawn as a band from 0 to 1 around a line. Without it, the series are bars. */
  interval?: Record<"low" | "high", (number | null)[]>;
}

interface Props {
  plot: Plot;
  description: string;
  format(value: number): string;
  /** Called with the index of the label under the pointer. */
  point(index: number | null): void;
}

/** A canvas cannot use CSS variables, so their values are read here. */
const colour = (name: string) => () => getComputedStyle(document.body).getPropertyValue(`--${name}`);

function lineWithBand({ series: [line = []] }: Plot, { low, high }: NonNullable<Plot["interval"]>) {
  const edge = { stroke: "transparent", points: { show: false } };
  const points = { show: line.length <= 60, size: 6, fill: colour("series-0") };
  return {
    data: [high, low, line],
    series: [edge, edge, { stroke: colour("series-0"), width: 2, points }],
    bands: [{ series: [1, 2], fill: colour("band") }] satisfies uPlot.Band[],
  };
}

/** The tallest is drawn first, and each lower layer over it. */
function stackedBars({ labels, series }: Plot) {
  const paths = uPlot.paths.bars?.({ size: [0.62, 36] });
  const upTo = (layer: number) =>
    labels.map((_, index) => series.slice(0, layer + 1).reduce((sum, values) => sum + (values[index] ?? 0), 0));
  const layers = [...series.keys()].reverse();
  return {
    data: layers.map(upTo),
    series: layers.map((layer) => ({ paths, width: 0, fill: colour(`series-${layer}`), points: { show: false } })),
    bands: [],
  };
}

function draw(target: HTMLElement, { plot, format, point }: Props): uPlot {
  const { labels, interval } = plot;
  const { data, series, bands } = interval ? lineWithBand(plot, interval) : stackedBars(plot);
  const axis = { stroke: colour("soft"), font: `12px ${getComputedStyle(target).fontFamily}`, ticks: { show: false } };

  const options: uPlot.Options = {
    width: target.clientWidth,
    height: HEIGHT,
    padding: [10, 14, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    hooks: { setCursor: [({ cursor }) => point(cursor.idx ?? null)] },
    scales: {
      x: { time: false, range: [-0.5, labels.length - 0.5] },
      y: { range: (_, __, max) => [0, interval ? 1 : max * 1.1 || 1] },
    },
    axes: [
      {
        ...axis,
        size: 28,
        space: 76,
        grid: { show: false },
        incrs: [1, 2, 3, 4, 7, 14, 28, 56, 112, 365],
        values: (_, ticks) => ticks.map((index) => labels[index] ?? ""),
      },
      {
        ...axis,
        size: 58,
        space: 40,
        grid: { stroke: colour("line"), width: 1 },
        values: (_, ticks) => ticks.map(format),
      },
    ],
    series: [{}, ...series],
    bands,
  };
  return new uPlot(options, [[...labels.keys()], ...data], target);
}

export function Chart(props: Props) {
  const frame = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const target = frame.current;
    if (!target) return;

    const chart = draw(target, props);
    const sizes = new ResizeObserver(() => chart.setSize({ width: target.clientWidth, height: HEIGHT }));
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    sizes.observe(target);
    scheme.onchange = () => chart.redraw();

    return () => {
      sizes.disconnect();
      scheme.onchange = null;
      chart.destroy();
    };
  }, [JSON.stringify(props.plot)]);

  return <div ref={frame} class="chart" role="img" aria-label={props.description} />;
}
