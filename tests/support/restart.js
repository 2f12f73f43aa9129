// Starts the app anew, in a new session, without loading the page: evaluating Streamlit's scripts
// would be half the cost of a test. Our components' scripts are evaluated anew, as after a load.

(() => {
  const MAX_RESTARTS = 10; // the page never frees a module, nor what the module refers to
  let root, app, componentUrls;
  let restarts = 0;
  const undoSteps = [];

  // Streamlit exposes neither its React root nor its cache of component modules.
  Object.defineProperty(Object.prototype, "_internalRoot", {
    configurable: true,
    set(value) {
      delete Object.prototype._internalRoot;
      root = Object.assign(this, { _internalRoot: value });
    },
  });
  const { set } = Map.prototype;
  Map.prototype.set = function (key, value) {
    if (typeof value === "string" && value.startsWith("blob:")) {
      [componentUrls, Map.prototype.set] = [this, set];
    }
    return set.call(this, key, value);
  };

  function undoForComponents(owner, start, undo) {
    const original = owner[start];
    owner[start] = (...parameters) => {
      const result = original.apply(owner, parameters);
      const caller = new Error().stack.split("\n")[2] ?? "";
      if (caller.includes("st-bidi-")) undoSteps.push(() => undo(result, parameters));
      return result;
    };
  }
  for (const owner of [window, document]) {
    undoForComponents(owner, "addEventListener", (_, added) => owner.removeEventListener(...added));
  }
  for (const start of ["setTimeout", "setInterval"]) {
    undoForComponents(window, start, (timer) => clearTimeout(timer));
  }

  /** Returns false if the page must be loaded instead, as when Streamlit's internals have changed. */
  window.stopApp = async (url) => {
    app = componentUrls && root?._internalRoot.current?.memoizedState?.element;
    if (!app || ++restarts > MAX_RESTARTS) return false;
    root.render(null);
    do await new Promise(requestAnimationFrame);
    while (document.querySelector(".stApp"));
    for (const undo of undoSteps.splice(0)) undo();
    componentUrls.clear();
    for (const key of Object.keys(window)) if (key.startsWith("tokenloupe")) delete window[key];
    document.documentElement.removeAttribute("class");
    history.replaceState(null, "", url);
    return true;
  };

  /** Returns false unless this page holds the stopped app of that server. */
  window.startApp = (url) => {
    if (!app || new URL(url).origin !== location.origin) return false;
    history.replaceState(null, "", url);
    root.render(app);
    app = null;
    return true;
  };
})();
