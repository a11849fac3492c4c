import { expect, test } from "vitest";
import { nextSlots, parseTime, parseTiming } from "./cron.ts";

const runs = (expression, from, count, zone = "UTC") =>
  nextSlots(parseTiming(expression, zone), Date.parse(from), count)
    .map((time) => new Date(time).toISOString().slice(5, 16))
    .join(" ");

// 1 January 2027 is a Friday.
test.each([
  ["0 0 * * 7", "01-03T00:00 01-10T00:00 01-17T00:00"],
  ["0 0 * * fri-sun", "01-02T00:00 01-03T00:00 01-08T00:00"],
  [" 00\t09  * * Monday ", "01-04T09:00 01-11T09:00 01-18T09:00"],
  ["@WEEKLY", "01-03T00:00 01-10T00:00 01-17T00:00"],
  ["@midnight", "01-02T00:00 01-03T00:00 01-04T00:00"],
  ["5/15 * * * *", "01-01T00:05 01-01T00:20 01-01T00:35"],
  ["*/90 * * * *", "01-01T01:00 01-01T02:00 01-01T03:00"],
  ["0 0 13 * fri", "01-08T00:00 01-13T00:00 01-15T00:00"],
  ["0 0 */2 * mon", "01-11T00:00 01-25T00:00 02-01T00:00"],
  ["0 30 9 * * *", "01-01T09:30 01-02T09:30 01-03T09:30"],
])("%j is read as crontab reads it", (expression, expected) => {
  expect(runs(expression, "2027-01-01T00:00:00Z", 3)).toBe(expected);
});

test.each([
  ["a repeated time runs once", "30 1 * * *", "2027-11-06T12:00Z", "11-07T05:30 11-08T06:30"],
  ["even when asked from inside the repeat", "30 1 * * *", "2027-11-07T06:10Z", "11-08T06:30 11-09T06:30"],
  ["an hourly schedule runs in both hours", "0 * * * *", "2027-11-07T04:30Z", "11-07T05:00 11-07T06:00"],
  ["a skipped time runs at the change", "30 2 * * *", "2027-03-13T12:00Z", "03-14T07:00 03-15T06:30"],
])("when the clocks change, %s", (_, expression, from, expected) => {
  expect(runs(expression, from, 2, "America/New_York")).toBe(expected);
});

test.each([
  ["0 0 31 2 *", "UTC", "never comes"],
  ["61 * * * *", "UTC", "61"],
  ["fix lint", "UTC", "2 fields"],
  ["@reboot", "UTC", "names no time"],
  ["@dayly", "UTC", "the names are @hourly, @daily"],
  ["0 9:30 * * *", "UTC", "colon"],
  ["0 12 * * ? *", "UTC", "Quartz and EventBridge"],
  ["0 0 12 ? * 2", "UTC", "Quartz and EventBridge"],
  ["cron(0 12 * * ? *)", "UTC", "EventBridge"],
  ["0 12 * * * 2027", "UTC", "year"],
  ["CRON_TZ=UTC 0 12 * * *", "UTC", "--tz"],
  ["0 0 * * *", "BST", "abbreviation"],
  ["0 0 * * *", "est", "abbreviation"],
  ["0 0 * * *", "Mars/Base", "not a time zone"],
])("%j in %s is refused", (expression, zone, cause) => {
  expect(() => parseTiming(expression, zone)).toThrow(cause);
});

test("a time zone may be in any letter case, with spaces", () => {
  expect(parseTiming("@daily", "america/new york").timezone).toBe("America/New_York");
});

test.each([
  ["2027-01-01", "2026-12-31T15:00:00.000Z"],
  ["2027-01-01 08:00", "2026-12-31T23:00:00.000Z"],
  ["2027-01-01T08:00:00.5Z", "2027-01-01T08:00:00.500Z"],
  ["2027-01-01T08:00+01:00", "2027-01-01T07:00:00.000Z"],
])("in Tokyo, %s is %s", (given, expected) => {
  expect(new Date(parseTime(given, "Asia/Tokyo")).toISOString()).toBe(expected);
});

test.each(["2027-02-31", "2027-13-01", "2027-01-01T25:00", "tomorrow", "1"])("%s is not a valid time", (given) => {
  expect(() => parseTime(given, "UTC")).toThrow("is not an ISO time");
});

test("a stored schedule keeps running, though it would be refused today", () => {
  const slots = nextSlots({ expression: "0 12 * * ? *", timezone: "BST" }, Date.parse("2027-01-01T00:00Z"), 1);
  expect(slots).toEqual([Date.parse("2027-01-01T00:12Z")]);
});
