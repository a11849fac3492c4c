import { loadUserSettings, type NotifyTarget } from "../../base/config/settings.ts";
import { digest } from "../../base/digest.ts";
import type { Paths } from "../../base/paths.ts";

export interface NoticeTarget extends NotifyTarget {
  /** Identifies the target in the database, which must not contain its address. */
  key: string;
  /** The name shown to users. It contains no secret either. */
  name: string;
}

export async function readNoticeTargets(paths: Paths): Promise<NoticeTarget[]> {
  const { notify = [] } = await loadUserSettings(paths);
  return notify.map((target, index) => {
    const { webhook, webhookVariable, command } = target;
    const name = command ? `command ${index + 1}` : `webhook ${webhookVariable ?? index + 1}`;
    return { ...target, name, key: digest(JSON.stringify([webhook, webhookVariable, command])) };
  });
}
