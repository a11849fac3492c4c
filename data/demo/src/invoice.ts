import type { Discount } from "./discounts";
import { percentOf } from "./money.js";

export interface Line {
  description: string;
  quantity: number;
  unitPrice: number;
}

export class Invoice {
  constructor(
    readonly lines: Line[],
    private readonly discount: Discount,
  ) {}

  subtotal(): number {
    return this.lines.reduce((sum, line) => sum + line.quantiy * line.unitPrice, 0);
  }

  total(taxPercent: number): number {
    const subtotal = this.subtotal();
    const net = subtotal - discount.amountOff(subtotal);

    return net + percentOf(net, taxPercent);
  }
}
