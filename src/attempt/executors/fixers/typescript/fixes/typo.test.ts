import { expect, test } from "vitest";
import { isTypo } from "./typo.ts";

test.each([
  ["lenght", "length"],
  ["quantiy", "quantity"],
  ["totalAmmount", "totalAmount"],
  ["seperator", "separator"],
  ["userID", "userId"],
  ["toUppercase", "toUpperCase"],
])("%s is a typo for %s", (written, meant) => {
  expect(isTypo(written, meant, () => false)).toBe(true);
});

test.each([
  ["setName", "getName"],
  ["minValue", "maxValue"],
  ["order", "orders"],
  ["address1", "address2"],
  ["invoice", "Invoice"],
  ["isSync", "isAsync"],
  ["serializer", "serialized"],
  ["userDate", "userData"],
  ["charge", "change"],
  ["form", "from"],
])("%s is a different name from %s", (written, meant) => {
  expect(isTypo(written, meant, () => false)).toBe(false);
});
