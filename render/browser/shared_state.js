// What the components of one page share. Each is a module of its own, so this goes through `window`.

/** Returns a view's state. It is the tab's, so it outlasts a page switch and a reload. */
function viewState(name, defaults) {
  const views = (window.tokenloupeViews ??= {});
  return Object.assign((views[name] ??= {}), { ...defaults, ...views[name] });
}

function announce(name, detail) {
  dispatchEvent(new CustomEvent(`tokenloupe-${name}`, { detail }));
}

/** Listens for as long as `element` is on the page. */
function listen(element, name, handle) {
  const listener = (event) =>
    (element.isConnected ? handle(event.detail) : removeEventListener(event.type, listener));
  addEventListener(`tokenloupe-${name}`, listener);
}

/** Announces a value, and keeps it for later subscribers: components mount in any order. */
function publish(element, name, value) {
  (window.tokenloupePublished ??= {})[name] = { element, value };
  announce(name, value);
}

/** Listens, and starts with the last value if its publisher is still on the page. */
function subscribe(element, name, handle) {
  listen(element, name, handle);
  // The subscriber is still being constructed, and has drawn nothing yet.
  queueMicrotask(() => {
    const last = window.tokenloupePublished?.[name];
    if (last?.element.isConnected) handle(last.value);
  });
}

async function copyText(text, control) {
  // The clipboard API is closed to a page that is served without HTTPS.
  let isCopied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  if (!isCopied) {
    const write = (event) => (event.clipboardData.setData("text/plain", text), event.preventDefault());
    document.addEventListener("copy", write, { once: true });
    isCopied = document.execCommand("copy");
  }
  control.textContent = isCopied ? "Copied" : "Not allowed";
  setTimeout(() => (control.textContent = "Copy"), 1500);
}
