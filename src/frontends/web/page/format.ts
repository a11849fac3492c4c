import { formatDollars, toPercent } from "../../../base/units.ts";
import type { ConfidenceInterval } from "../../../state/stats/interval.ts";

export const formatNumber = (count: number) => count.toLocaleString("en-US");
export const formatShortNumber = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 })
  .format;

export function formatAmount(amount: number | null): string {
  if (amount === null) return "unknown";
  return amount < 0.01 ? formatDollars(amount) : `$${amount.toFixed(2)}`;
}

/** Where some prices are unknown, what is known is a lower bound. */
export const formatSpending = ({ costUsd, knownCostUsd }: { costUsd: number | null; knownCostUsd: number }) =>
  costUsd === null && knownCostUsd ? `≥ ${formatAmount(knownCostUsd)}` : formatAmount(costUsd);

export const formatPercent = (share: number | null) => (share === null ? "–" : `${toPercent(share)}%`);
export const formatInterval = (interval: ConfidenceInterval | null) =>
  interval ? `${toPercent(interval.low)}–${toPercent(interval.high)}%` : "";

export const baseName = (path: string) => path.split("/").at(-1) || path;
export const humanise = (code: string) => code.replaceAll("_", " ");

export function firstLine(text: string, maxLength = 160): string {
  const [line = ""] = text.split("\n", 1);
  return line.length > maxLength ? `${line.slice(0, maxLength)}…` : line;
}

export const formatDateTime = (iso: string, timeZone?: string) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short", timeZone });

/** A tool call's arguments, one after the other. */
export const formatArguments = (args: Record<string, unknown>) =>
  Object.entries(args)
    .map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value, null, 2)}`)
    .join("\n");

const SPANS = { d: 86_400_000, h: 3_600_000, m: 60_000 };

/** `5m ago`, `in 3h` */
export function formatRelativeTime(iso: string): string {
  const gap = Date.parse(iso) - Date.now();
  const [unit, span] = Object.entries(SPANS).find(([, each]) => Math.abs(gap) >= each) ?? [];
  if (!span) return gap > 1000 ? "in a moment" : "just now";

  const amount = `${Math.round(Math.abs(gap) / span)}${unit}`;
  return gap > 0 ? `in ${amount}` : `${amount} ago`;
}
