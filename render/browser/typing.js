// Tracks whether the page shows the results of what its editors hold. All components share it.
// While it does not, downloads are blocked, and after a second the results are hidden (app.css).

const typing = (window.tokenloupeTyping ??= new (class {
  static UNSAVED = "tokenloupe.unsaved.";
  static HIDE_MILLISECONDS = 1000;
  static REFRESH_MILLISECONDS = 200;

  editors = new Set();
  isOutdated = false;

  constructor() {
    const block = (event) => {
      if (this.isOutdated && event.target.closest?.(".stDownloadButton")) event.stopPropagation();
    };
    document.addEventListener("click", block, true);
  }

  /** Keeps the text until the work is next saved, in case the page is reloaded before that. */
  typed(area) {
    this.editors.add(area);
    this.setOutdated(true);
    try {
      sessionStorage[this.constructor.UNSAVED + area.key] = JSON.stringify([area.session, area.value]);
    } catch {
      // Saving the work fails too, and says so.
    }
  }

  /** Returns what was typed in an earlier session and never saved, or undefined. */
  leftOver(key, session) {
    try {
      const [owner, text] = JSON.parse(sessionStorage[this.constructor.UNSAVED + key] ?? "[]");
      return owner === session ? undefined : text;
    } catch {
      return undefined;
    }
  }

  answered() {
    this.refreshTimer ??= setTimeout(() => {
      this.refreshTimer = null;
      if (this.isOutdated) this.refresh?.();
    }, this.constructor.REFRESH_MILLISECONDS);
  }

  pageDrawn() {
    this.hideTimer = clearTimeout(this.hideTimer);
    this.setOutdated([...this.editors].some((area) => area.isConnected && !area.isAnswered));
  }

  saved() {
    for (const area of this.editors) {
      if (area.isAnswered) delete sessionStorage[this.constructor.UNSAVED + area.key];
      if (area.isAnswered || !area.isConnected) this.editors.delete(area);
    }
  }

  setOutdated(isOutdated) {
    const { classList } = document.documentElement;
    this.isOutdated = isOutdated;
    if (isOutdated) this.hideTimer ??= setTimeout(() => classList.add("is-outdated"), this.constructor.HIDE_MILLISECONDS);
    else classList.remove("is-outdated");
  }
})());
