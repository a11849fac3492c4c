/**
 * When the focused control is removed, as Apply is once it has been used, the browser forgets the place. This moves the focus
 * to what surrounded the control. It never goes to another button, where a repeated key press would do something else.
 */
export function keepFocusInPlace(): void {
  let focused: HTMLElement[] = [];
  addEventListener("focusin", (event) => {
    focused = event.composedPath().filter((node) => node instanceof HTMLElement);
  });

  new MutationObserver(() => {
    if (focused[0]?.isConnected !== false || document.activeElement !== document.body) return;
    const nearest = focused.find((element) => element.isConnected && element.checkVisibility());
    if (!nearest) return;
    if (!nearest.hasAttribute("tabindex")) nearest.tabIndex = -1;
    nearest.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
