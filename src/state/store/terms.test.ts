import fc from "fast-check";
import { expect, test } from "vitest";
import { extractTerms, termOverlap } from "./terms.ts";

test.each([
  ["Please fix the failing tests", "fail test"],
  ["parseHTTPHeader in src/user_name.ts", "pars http header src user name ts"],
  ["TS2322, E501 and ＵＴＦ８ URLs", "ts2322 e501 utf8 url"],
  ["Исправь ошибки в отчётах", "ошибк отчет"],
  ["corrige el cálculo de la factura", "cálculo factura"],
  ["请修复api的请求错误", "api 请求 求错 错误"],
  ["サーバー 로그인 值", "サー ーバ バー 로그 그인 值"],
])("the terms of %s", (text, terms) => {
  expect(extractTerms(text).join(" ")).toBe(terms);
});

test("a term is only ever letters and digits", () => {
  const property = fc.property(fc.string({ unit: "binary" }), (text) =>
    extractTerms(`İ ⺀ "a* ${text}`).every((term) => /^[\p{L}\p{N}]+$/u.test(term)),
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a very long word is not stemmed", () => {
  const word = `${"ab".repeat(50_000)}ing`;
  expect(extractTerms(word)).toEqual([word]);
});

test("overlap is the share of distinct terms that both lists hold", () => {
  expect(termOverlap(["a", "b", "b"], ["b", "c", "d"])).toBe(0.25);
  expect(termOverlap(["a"], [])).toBe(0);
  expect(termOverlap([], [])).toBe(0);
});
