import { useEffect, useRef, useState } from "preact/hooks";
import { formatForDashboard } from "../next-steps.ts";
import { showToast } from "./components/toasts.tsx";
import { refresh, revision } from "./live.ts";
import { type UrlQuery, withQuery } from "./router.ts";
import { fetchWithToken } from "./token.ts";

export class ApiError extends Error {
  /** The HTTP status, or 0 if the server did not respond. */
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

async function send(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetchWithToken(`/api/${path}`, init).catch(() => {
    throw new ApiError("The dashboard's server does not answer. Start it again with `goal ui`.", 0);
  });
  const warnings: string[] = JSON.parse(decodeURIComponent(response.headers.get("Goal-Warnings") ?? "[]"));
  for (const warning of warnings) showToast(warning, "warning");

  if (response.ok) return response;
  const { error, explanation = error, nextSteps } = await response.json();
  throw new ApiError(formatForDashboard(explanation, nextSteps), response.status);
}

const request = async <Result>(path: string, init?: RequestInit): Promise<Result> => (await send(path, init)).json();

/** Saves a response as a file. A plain link could not send the token. */
export async function download(path: string, name: string): Promise<void> {
  const href = URL.createObjectURL(await (await send(path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export const get = <Result>(path: string, query: UrlQuery = {}) => request<Result>(withQuery(path, query));

export const post = <Result>(path: string, body: object = {}) =>
  request<Result>(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  }).finally(refresh);

export interface LoadState<Data> {
  data?: Data;
  error?: ApiError;
}

/**
 * Loads data again whenever the key changes or the server reports a change, one load at a time. The old data stays
 * visible until the new data arrives. After an error it stays only if it is for the same key.
 */
export function useLoaded<Data>(key: string, load: (known: Data | undefined) => Promise<Data>): LoadState<Data> {
  const [state, setState] = useState<LoadState<Data>>({});
  const loads = useRef({ last: Promise.resolve(), data: state.data, key }).current;
  const news = revision.useValue();

  useEffect(() => {
    let isLatest = true;
    loads.last = loads.last.then(async () => {
      if (!isLatest) return;
      try {
        loads.data = await load(loads.data);
        loads.key = key;
        setState({ data: loads.data });
      } catch (error) {
        if (loads.key !== key) loads.data = undefined;
        setState({ data: loads.data, error: error as ApiError });
      }
    });
    return () => {
      isLatest = false;
    };
  }, [key, news]);
  return state;
}

export const useApi = <Data>(path: string, query: UrlQuery = {}) =>
  useLoaded(withQuery(path, query), () => get<Data>(path, query));

/** Loads data once for each URL, and not again on every change that the server reports. */
export function useApiOnce<Data>(path: string, query: UrlQuery = {}): LoadState<Data> {
  const key = withQuery(path, query);
  const { data, error } = useLoaded<{ key: string; value: Data }>(key, async (known) =>
    known?.key === key ? known : { key, value: await get<Data>(path, query) },
  );
  return { data: data?.value, error };
}

/** Runs a user's action, ignores repeats while it runs, and keeps its error for display. */
export function useAction() {
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState("");

  async function run(work: () => Promise<unknown>): Promise<void> {
    if (isBusy) return;
    setBusy(true);
    setError("");
    await work().catch(({ message }: Error) => setError(message));
    setBusy(false);
  }
  return { run, isBusy, error };
}
