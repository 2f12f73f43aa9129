// Keeps a tab's work (see ui/saved_work/): the JSON in sessionStorage, and its files in IndexedDB.
import "../typing.js";
import "../unpack.js";

const WORK_KEY = "tokenloupe.work";
const VIEWS_KEY = "tokenloupe.views.1"; // the step and the options of each view
const CHUNK_CHARACTERS = 4 * 2 ** 20; // of Base64; Streamlit drops the connection at 25 MB
const EXPIRY_MILLISECONDS = 7 * 24 * 3600 * 1000; // a closed tab cannot delete its own files
const RETRY_MILLISECONDS = 5000;

function settled(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Files are stored under [tab, digest]. `tabs` has the time at which each tab last saved. */
async function objectStore(name) {
  if (!window.tokenloupeDatabase) {
    const request = indexedDB.open("tokenloupe", 1);
    request.onupgradeneeded = () => ["files", "tabs"].forEach((each) => request.result.createObjectStore(each));
    window.tokenloupeDatabase = settled(request);
  }
  return (await window.tokenloupeDatabase).transaction(name, "readwrite").objectStore(name);
}

function tabId() {
  return (sessionStorage["tokenloupe.tab"] ??= crypto.getRandomValues(new Uint32Array(3)).join("-"));
}

function filesOf(tab) {
  return IDBKeyRange.bound([tab], [tab, []]);
}

/** Holds the tab's ID until the page closes. Returns false if another tab holds it. */
function holdTabId() {
  const hold = (resolve) => (lock) => (resolve(Boolean(lock)), lock && new Promise(() => {}));
  return !navigator.locks || new Promise((resolve) => navigator.locks.request(tabId(), { ifAvailable: true }, hold(resolve)));
}

/** A duplicated tab starts with the original's ID. It takes a new one, and a copy of the files. */
async function separateFromOriginal() {
  if (await holdTabId()) return;
  const files = await storedFiles();
  delete sessionStorage["tokenloupe.tab"];
  await holdTabId();
  const store = await objectStore("files");
  for (const [digest, file] of files) store.put(file, [tabId(), digest]);
}

async function storedFiles() {
  const store = await objectStore("files");
  const [keys, files] = await Promise.all([store.getAllKeys(filesOf(tabId())), store.getAll(filesOf(tabId()))].map(settled));
  return files.map((file, index) => [keys[index][1], file]);
}

async function deleteExpired() {
  const tabs = await objectStore("tabs");
  const [ids, times] = await Promise.all([tabs.getAllKeys(), tabs.getAll()].map(settled));
  for (const id of ids.filter((id, at) => id !== tabId() && Date.now() - times[at] > EXPIRY_MILLISECONDS)) {
    (await objectStore("files")).delete(filesOf(id));
    (await objectStore("tabs")).delete(id);
  }
}

/** Stores the files that have come, deletes those no longer used, and returns those it lacks. */
async function saveFiles(files) {
  (await objectStore("tabs")).put(Date.now(), tabId());
  const store = await objectStore("files");
  const kept = (await settled(store.getAllKeys(filesOf(tabId())))).map(([, digest]) => digest);
  for (const digest of kept) if (!(digest in files)) store.delete([tabId(), digest]);
  const lacking = Object.keys(files).filter((digest) => !kept.includes(digest));
  for (const digest of lacking) if (files[digest]) store.put(files[digest], [tabId(), digest]);
  await new Promise((resolve, reject) => Object.assign(store.transaction, { oncomplete: resolve, onabort: reject }));
  return lacking.filter((digest) => !files[digest]);
}

async function save({ work, files }, send) {
  try {
    sessionStorage[WORK_KEY] = work;
    typing.saved();
    const missing = await saveFiles(files);
    if (missing.length) send({ missing });
  } catch {
    if (!window.tokenloupeSaveFailed) send({ failed: true });
    window.tokenloupeSaveFailed = true;
  }
}

/** Returns the messages that bring the work back: each file in chunks, and last the JSON. */
async function restoreMessages(action) {
  const messages = [];
  let work = null;
  try {
    if (action === "forget") {
      for (const key of Object.keys(sessionStorage)) if (/^tokenloupe\.(?!tab)/.test(key)) delete sessionStorage[key];
      window.tokenloupeViews = {};
    }
    work = sessionStorage[WORK_KEY] ?? null;
    await (window.tokenloupeOwnsTab ??= separateFromOriginal());
    if (work === null) (await objectStore("files")).delete(filesOf(tabId()));
    for (const [sha256, file] of await storedFiles()) {
      for (let at = 0; at < file.length; at += CHUNK_CHARACTERS) {
        messages.push({ sha256, chunk: file.slice(at, at + CHUNK_CHARACTERS) });
      }
    }
    await deleteExpired();
  } catch {
    // The server names each file that it does not get.
  }
  return [...messages, { work }];
}

async function restore(element, data, send) {
  if (element.session !== data.session) Object.assign(element, { session: data.session, messages: restoreMessages(data.action) });
  const messages = await element.messages;
  const message = messages[data.is_last ? messages.length - 1 : data.number];
  const sendWhileWanted = () => {
    if (!element.isConnected || element.wanted !== data) return;
    send({ ...message, number: data.number });
    setTimeout(sendWhileWanted, RETRY_MILLISECONDS);
  };
  sendWhileWanted();
}

function mount({ parentElement, data, setTriggerValue }) {
  const send = (request) => setTriggerValue("request", request);
  parentElement.wanted = data;
  if (data.action !== "save") return restore(parentElement, data, send);
  // A keystroke reruns only the editor's own fragment. This has the rest of the page follow.
  typing.refresh = data.is_fragment ? () => parentElement.isConnected && send({ refresh: true }) : null;
  typing.pageDrawn();
  save(data, send);
}

if (!window.tokenloupeKeepsViews) {
  window.tokenloupeKeepsViews = true;
  try {
    window.tokenloupeViews = JSON.parse(sessionStorage[VIEWS_KEY] ?? "{}");
    addEventListener("pagehide", () => (sessionStorage[VIEWS_KEY] = JSON.stringify(window.tokenloupeViews)));
  } catch {
    // Saving the work fails too, and says so.
  }
}
