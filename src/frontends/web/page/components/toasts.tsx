import { sharedState } from "../shared-state.ts";

interface Toast {
  text: string;
  kind: "news" | "warning";
}

const SHOWN_MS = 6000;
const toasts = sharedState<Toast[]>([]);

const dismiss = (text: string) => toasts.set(toasts.get().filter((notice) => notice.text !== text));

/** Ordinary toasts disappear by themselves. A warning stays until it is dismissed. */
export function showToast(text: string, kind: Toast["kind"] = "news"): void {
  dismiss(text);
  toasts.set([...toasts.get(), { text, kind }]);
  if (kind === "news") setTimeout(() => dismiss(text), SHOWN_MS);
}

export const showError = ({ message }: Error) => showToast(message, "warning");

export function Toasts() {
  return (
    <aside class="notices" aria-label="Notices" aria-live="polite">
      {toasts.useValue().map(({ text, kind }) => (
        <p key={text} class="card">
          <i class={`dot ${kind === "warning" ? "warn" : "good"}`} />
          <span>{text}</span>
          <button type="button" class="quiet" aria-label="Dismiss" onClick={() => dismiss(text)}>
            ×
          </button>
        </p>
      ))}
    </aside>
  );
}
