// Types one letter. Returns the milliseconds from the end of the debounce to the paint of the
// tokens, and to when the stages below have followed.
async (area, [letter, hasStages]) => {
  const roots = [...document.querySelectorAll('[data-testid="stMain"] *')]
    .map((element) => element.shadowRoot).filter((root) => root && root !== area.getRootNode());
  let sent;
  const painted = new Promise((resolve) => {
    const observer = new MutationObserver((changes) => {
      const added = changes.flatMap((change) => [...change.addedNodes]);
      if (!added.some((node) => node.textContent.includes(letter))) return;
      observer.disconnect();
      // A task that is queued from inside a frame runs once that frame has been painted.
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - sent)));
    });
    for (const root of roots) observer.observe(root, { childList: true, subtree: true });
  });
  area.value += letter;
  area.dispatchEvent(new Event("input"));
  sent = performance.now();
  area.dispatchEvent(new Event("blur")); // which reports at once
  const first = await painted;
  while (hasStages && window.tokenloupeTyping.isOutdated) await new Promise(requestAnimationFrame);
  return [first, performance.now() - sent];
}
