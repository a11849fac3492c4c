import { useEffect } from "preact/hooks";
import { stopRestoringScroll } from "./scroll.ts";
import { sharedState } from "./shared-state.ts";

export type UrlQuery = Record<string, string | number | null | undefined>;

const address = sharedState(new URL(location.href));

export const usePath = () => address.useValue().pathname;
export const useQuery = (): Record<string, string | undefined> => Object.fromEntries(address.useValue().searchParams);

export function withQuery(path: string, query: UrlQuery): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value || value === 0 ? [[name, `${value}`]] : []));
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/** The current URL, with some query parameters changed. */
export const currentUrl = (changes: UrlQuery) =>
  withQuery(location.pathname, { ...Object.fromEntries(address.get().searchParams), ...changes });

export function navigate(to: string, { replace = false } = {}): void {
  const isNewView = new URL(to, location.href).pathname !== location.pathname;
  if (replace) history.replaceState(history.state, "", to);
  else history.pushState(null, "", to);
  stopRestoringScroll();
  address.set(new URL(location.href));

  if (!isNewView) return;
  scrollTo(0, 0);
  document.querySelector("main")?.focus({ preventScroll: true });
}

/** Makes ordinary links change the view without reloading the page. */
export function interceptLinks(): void {
  addEventListener("popstate", () => address.set(new URL(location.href)));
  addEventListener("click", (event) => {
    const href = (event.target as Element).closest("a")?.getAttribute("href");
    if (!href?.startsWith("/") || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(href);
  });
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · goal`;
  }, [title]);
}
