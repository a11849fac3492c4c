// The bodies are only built here, never sent.
import { expect, test } from "vitest";
import { createTestNotice } from "./notice.ts";
import { createWebhookBody } from "./webhook-body.ts";

const bodyFor = (address, message) =>
  createWebhookBody(new URL(address), { ...createTestNotice(), title: "Title", message });

test("Discord gets content that fits, without Slack's escapes, and mentions nobody", () => {
  const { content, ...rest } = bodyFor(
    "https://discord.com/api/webhooks/1/a-b?thread_id=2",
    `a < b ${"@".repeat(1400)}`,
  );

  expect(content).toMatch(/^Title\na < b /);
  expect(content).toHaveLength(2000);
  expect(rest).toEqual({ allowed_mentions: { parse: [] } });
});

test("Discord's address for Slack's format gets that", () => {
  expect(bodyFor("https://discord.com/api/webhooks/1/a-b/slack", "Hi")).toMatchObject({ text: "Title\nHi" });
});

test("Google Chat gets only text, and no mention", () => {
  const body = bodyFor("https://chat.googleapis.com/v1/spaces/a/messages", "<users/all>");
  expect(body).toEqual({ text: "Title\n<\u200busers/all>" });
});
