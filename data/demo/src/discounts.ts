import { formatMoney, percentOf } from "./money.js";

export class Discount {
  amountOff(_subtotal: number): number {
    return 0;
  }
}

/** Ten percent off orders of 500.00 or more. */
export class BulkDiscount extends Discount {
  private readonly threshold = 50_000;

  amountOff(subtotal: number): number {
    return subtotal >= this.threshold ? percentOf(subtotal, 10) : 0;
  }
}
