// Lets a test wait for the page's short timers, such as a debounce, and for the frame after them.

(() => {
  const LONGEST_MILLISECONDS = 200;
  const { setTimeout: set, clearTimeout: clear } = window;
  const pending = new Set();

  window.setTimeout = (action, delay = 0, ...rest) => {
    if (delay > LONGEST_MILLISECONDS) return set(action, delay, ...rest);
    const timer = set(() => (pending.delete(timer), action(...rest)), delay);
    pending.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => (pending.delete(timer), clear(timer));

  const isIdle = () =>
    !pending.size && document.querySelector('[data-test-script-state="notRunning"]') !== null;

  window.staysIdleForAFrame = async () => {
    const wasIdle = isIdle();
    await new Promise((done) => (wasIdle ? requestAnimationFrame(() => set(done)) : set(done, 25)));
    return wasIdle && isIdle();
  };
})();
