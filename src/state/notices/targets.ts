import { loadUserSettings, type NotifyTarget } from "../../base/config/settings.ts";
import { digest, type Paths } from "../../base/paths.ts";

export interface NoticeTarget extends NotifyTarget {
  /** Stands for it in the database, which must not hold its address. */
  key: string;
  /** For people, and as free of secrets. */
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
