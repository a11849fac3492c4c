import { Currency } from "./money.js";

export interface Customer {
  name: string;
  currency: Currency;
  taxPercent: number;
}

const customers = new Map<string, Customer>([
  ["harbour", { name: "Harbour Books", currency: "GBP", taxPercent: 20 }],
  ["linden", { name: "Linden Bakery", currency: "EUR", taxPercent: 19 }],
]);

export async function findCustomer(id: string): Promise<Customer> {
  const customer = customers.get(id);
  if (!customer) throw new Error(`There is no customer "${id}".`);

  return customer;
}
