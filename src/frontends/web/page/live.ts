import { EventSource } from "eventsource";
import type { ChangeNotice } from "../../../operations/daemon-client/change-feed.ts";
import { sharedState } from "./shared-state.ts";
import { fetchWithToken } from "./token.ts";

/** Increases whenever the data on the page may be out of date. */
export const revision = sharedState(0);
export const refresh = () => revision.set(revision.get() + 1);

/** `idle`: the server answers, and there is no daemon. */
export const connectionState = sharedState<"connecting" | "live" | "idle" | "lost">("connecting");

let source: EventSource | undefined;

/**
 * Subscribes to the server's changes. A hidden tab disconnects, because a browser allows only six connections to one
 * server.
 */
export function listenWhileVisible(): void {
  source?.close();
  if (document.hidden) return;

  // The browser's own EventSource cannot send the token.
  source = new EventSource("/api/news", { fetch: fetchWithToken });
  source.onmessage = ({ data }: MessageEvent<string>) => {
    const { daemon }: ChangeNotice = JSON.parse(data);
    connectionState.set(daemon.running ? "live" : "idle");
    refresh();
  };
  source.onerror = () => {
    connectionState.set("lost");
    refresh();
  };
}
