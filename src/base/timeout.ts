/** How long aborted work may take to clean up before the caller stops waiting for it. */
const CLEAN_UP_MS = 2000;

/** Aborts the work when the time is up or the signal fires. It settles even if the work ignores the abort. */
export function withTimeout<Result>(
  signal: AbortSignal,
  timeoutMs: number,
  timeoutError: Error,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const controller = new AbortController();

  return new Promise<Result>((resolve, reject) => {
    const abort = (reason: unknown) => {
      controller.abort(reason);
      clearTimeout(timer);
      timer = setTimeout(() => reject(reason), CLEAN_UP_MS);
    };
    const forwardAbort = () => abort(signal.reason);
    let timer = setTimeout(() => abort(timeoutError), timeoutMs);
    signal.addEventListener("abort", forwardAbort);

    work(controller.signal)
      .then(resolve, (error: unknown) => reject(controller.signal.reason ?? error))
      .finally(() => {
        clearTimeout(timer);
        signal.removeEventListener("abort", forwardAbort);
      });
  });
}
