import { currentUrl, navigate } from "./router.ts";

// Local storage belongs to one origin, port included. So every tab of the dashboard has the token, and no other server does.
const STORAGE_KEY = "token";

export function fetchWithToken(url: string | URL, init?: RequestInit): Promise<Response> {
  const headers = new Headers(init?.headers);
  headers.set("Authorization", `Bearer ${localStorage.getItem(STORAGE_KEY) ?? ""}`);
  return fetch(url, { ...init, headers });
}

/** Stores the token, which the server puts in the page only for a valid link, and takes it out of the address bar. */
export function signIn(): void {
  const token = document.querySelector<HTMLMetaElement>("meta[name=token]")?.content;
  if (token) localStorage.setItem(STORAGE_KEY, token);
  if (new URLSearchParams(location.search).has("token")) navigate(currentUrl({ token: null }), { replace: true });
}
