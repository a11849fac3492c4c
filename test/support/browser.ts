import axe from "axe-core";
import { expect, onTestFinished } from "vitest";
import { launchChromium } from "./chromium.mjs";

let browser;

/** Test files share this module, so the next file starts another. */
export async function closeBrowser() {
  await browser?.close();
  browser = undefined;
}

/** Opens a browser profile of its own, until the test ends. */
export async function openProfile() {
  browser ??= await launchChromium(process.env);
  const profile = await browser.newContext();
  onTestFinished(() => profile.close());
  return profile;
}

/** Opens a page that fails its test on a script error, an alert, or a request to another server. */
export async function openPage(url) {
  const page = await (await openProfile()).newPage();
  const faults = [];
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });

  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`alert: ${dialog.message()}`));
  page.on("request", (request) => request.url().startsWith(url.origin) || faults.push(request.url()));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));

  async function audit() {
    await page.locator("main:not(:has(.loading))").waitFor();
    if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
    const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(
      serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      page.url(),
    ).toEqual([]);
  }

  /** Audits the view in dark mode on a narrow phone, and in light mode on a wide screen. */
  async function auditEveryLook() {
    for (const [colorScheme, width] of [
      ["dark", 320],
      ["light", 1200],
    ]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      await audit();
      expect(await page.evaluate("document.documentElement.scrollWidth"), page.url()).toBeLessThanOrEqual(width);
    }
  }

  return {
    page,
    audit,
    auditEveryLook,
    visit: (path) => page.goto(new URL(path, url).href),
    see: (text) => page.getByText(text).first().waitFor(),
    press: (name) => page.getByRole("button", { name, exact: true }).first().click(),
    follow: (name) => page.getByRole("link", { name, exact: true }).click(),
  };
}
