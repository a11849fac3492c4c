import type { Notice } from "./notice.ts";

const DISCORD_PATH = /^\/api\/(v\d+\/)?webhooks\/\d+\/[\w-]+\/?$/;
const DISCORD_MAX_LENGTH = 2000;
const ZERO_WIDTH_SPACE = "\u200b";

/** Discord needs `content`, and Google Chat refuses any field that it does not know. Others get the whole notice. */
export function createWebhookBody({ hostname, pathname }: URL, notice: Notice): object {
  const text = withoutMentions(`${notice.title}\n${notice.message}`);

  if (DISCORD_PATH.test(pathname)) {
    return { content: [...text].slice(0, DISCORD_MAX_LENGTH).join(""), allowed_mentions: { parse: [] } };
  }
  // Google Chat writes a mention as <users/all>.
  if (hostname === "chat.googleapis.com") return { text: text.replaceAll("<", `<${ZERO_WIDTH_SPACE}`) };
  return { text: escapeForSlack(text), mrkdwn: false, unfurl_links: false, unfurl_media: false, ...notice };
}

/** Inserts a zero-width space into anything that a chat app would turn into a mention or a link. */
const withoutMentions = (text: string) =>
  text.replace(/@|:(?=\/\/)|\](?=\()|(?<=[\p{L}\p{N}])\.(?=\p{L})/gu, `$&${ZERO_WIDTH_SPACE}`);

const escapeForSlack = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
