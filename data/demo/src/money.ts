export type Currency = "EUR" | "GBP" | "USD";

/** Amounts are whole cents, so that sums are exact. */
export function formatMoney(cents: number, currency: Currency): string {
  return new Intl.NumberFormat("en", { style: "currency", currency }).format(cents / 100);
}

export function percentOf(cents: number, percent: number): number {
  return Math.round((cents * percent) / 100);
}
