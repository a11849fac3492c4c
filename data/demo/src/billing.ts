import { findCustomer } from "./customers.js";
import { BulkDiscount } from "./discounts.js";
import { Invoice, type Line } from "./invoice.js";

export async function bill(customerId: string, lines: Line[]): Promise<string> {
  const { name, currency, taxPercent } = await findCustomer(customerId);
  const invoice = new Invoice(lines, new BulkDiscount());

  return `${name} owes ${formatMoney(invoice.total(taxPercent), currency)}`;
}

export async function reminder(customerId: string, daysLate: number): Promise<string> {
  const customer = findCustomer(customerId);

  return `Dear ${customer.name}, your invoice is ${daysLate} days overdue.`;
}
