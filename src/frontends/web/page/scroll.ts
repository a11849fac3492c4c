// A browser restores the scroll position at once, while the view is still loading and too short. So the page does it.
import { readStored, writeStored } from "./tab-state.ts";

/** The position to reach once the view has loaded. */
let target: number | undefined;

/** Names the current entry of the tab's history. */
function getEntryKey(): string {
  if (!history.state) history.replaceState(crypto.randomUUID(), "");
  return `scroll ${history.state}`;
}

function approachTarget(): void {
  if (target === undefined) return;
  scrollTo(0, target);
  if (Math.abs(scrollY - target) < 1 && !document.querySelector(".loading")) target = undefined;
}

export function stopRestoringScroll(): void {
  target = undefined;
}

function startRestoring(): void {
  // A link to a place in the page makes an entry with no position. The browser scrolls there by itself.
  target = readStored<number>(getEntryKey()) ?? (location.hash ? undefined : 0);
  // The view is drawn before the next frame.
  requestAnimationFrame(approachTarget);
}

export function keepScrollPositions(): void {
  history.scrollRestoration = "manual";
  startRestoring();
  new ResizeObserver(approachTarget).observe(document.body);

  addEventListener("popstate", startRestoring);
  addEventListener("scroll", () => target === undefined && writeStored(getEntryKey(), scrollY));
  for (const type of ["wheel", "pointerdown", "keydown"])
    addEventListener(type, stopRestoringScroll, { passive: true });
}
