import { go, here } from "./router.ts";

// Local storage belongs to one origin, port included. So every tab of the dashboard has the token, and no other server does.
const STORAGE_KEY = "token";

export function fetchWithToken(url: string | URL, init?: RequestInit): Promise<Response> {
  const headers = new Headers(init?.headers);
  headers.set("Authorization", `Bearer ${localStorage.getItem(STORAGE_KEY) ?? ""}`);
  return fetch(url, { ...init, headers });
}

/** Takes the token out of the address bar, and stores it if the server accepts it. An old link leaves the stored one alone. */
export async function signIn(): Promise<void> {
  const given = new URLSearchParams(location.search).get("token");
  if (given === null) return;
  go(here({ token: null }), { replace: true });

  // If this fails, so does the first request for data, which says what to do.
  const headers = { Authorization: `Bearer ${given}` };
  const response = await fetch("/sign-in", { method: "POST", headers }).catch(() => undefined);
  if (response?.ok) localStorage.setItem(STORAGE_KEY, (await response.json()).token);
}
