// A searchable editor for large tables (see ui/diagnose/table_editor.py).
import "../before_after.js";
import "../unpack.js";

const FLAGS = ["special", "normalized", "lstrip", "rstrip", "single_word"];
const SEARCH_MILLISECONDS = 150;

class TableEditor {
  constructor(root, { key, query }) {
    // By the entry's text and outside the element, to survive a search, an edit or another part.
    this.typed = (window.tokenloupeTypedEntries ??= {})[key] ??= new Map();
    this.search = this.field("Search", query, { placeholder: "Search by token, or by number" });
    this.search.oninput = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.send({}), SEARCH_MILLISECONDS);
    };
    this.count = h(".aside");
    this.body = h("div");
    root.append(h("div.search-line", this.search, this.count), this.body);
  }

  field(label, value, properties) {
    return h("input", { type: "text", value, spellcheck: false, "aria-label": label, ...properties });
  }

  /** Builds a field for an entry's JSON, and its submit button. */
  form(name, label, own, text, request) {
    const submit = () => {
      this.sent = own;
      this.send({ ...request, text: input.value });
    };
    const go = button(`${name}-send`, text, submit);
    const update = () => {
      this.typed.set(own, input.value);
      go.classList.toggle("idle", request.action === "change" && input.value === own);
    };
    const input = this.field(label, this.typed.get(own) ?? own, {
      "data-control": name,
      oninput: update,
      onkeydown: (event) => event.key === "Enter" && !go.matches(".idle") && submit(),
    });
    update();
    return [h("td.entry", this.hasFlags ? this.fields(name, label, input, update) : input), h("td", go)];
  }

  /** Draws an added token as a field for each key. They write into `input`, which holds its JSON. */
  fields(name, label, input, update) {
    let entry;
    try {
      entry = JSON.parse(input.value);
    } catch {
      return input;
    }
    if (typeof entry?.content !== "string") return input;
    const set = (key, value) => ((input.value = JSON.stringify(Object.assign(entry, { [key]: value }))), update());
    const text = (key, read, write) => this.field(`${label}: ${key}`, write(entry[key]), {
      className: key, "data-control": `${name}-${key}`, onkeydown: input.onkeydown,
      oninput: ({ target }) => set(key, read(target.value)),
    });
    // A field cannot hold a line break, so the content is written with JSON's escapes.
    const unescaped = (typed) => typed.replace(/\\(?:u[0-9a-fA-F]{4}|[nrtbf\\])/g, (escape) => JSON.parse(`"${escape}"`));
    const escaped = (content) => JSON.stringify(content).slice(1, -1).replaceAll('\\"', '"');
    return h("div.fields",
      text("id", (typed) => (/^\d+$/.test(typed) ? Number(typed) : typed), String), text("content", unescaped, escaped),
      FLAGS.map((key) => h("label", h("input", {
        type: "checkbox", checked: entry[key] === true, "data-control": `${name}-${key}`,
        onchange: ({ target }) => set(key, target.checked),
      }), key)));
  }

  show(view) {
    if (view.stamp !== this.stamp) this.typed.delete(this.sent); // the edit was accepted
    this.stamp = view.stamp;
    this.hasFlags = view.has_flags;
    this.sent = view.refusal ? null : this.sent;
    const shown = view.rows.length < view.matches ? `The first ${view.rows.length} of ` : "";
    this.count.textContent = view.query
      ? `${shown}${number(view.matches)} found among ${number(view.total)}`
      : `${shown}${number(view.total)}`;
    const rows = view.rows.map(({ position, number: id, tokens, text }) => h("tr",
      h("td.aside", id),
      h("td.left.chips", tokens.map((each) => inlineToken(each))),
      this.form(`entry-${position}`, `Entry ${id}`, text, "Save", { action: "change", position }),
      h("td", button(`remove-${position}`, "Remove", () => this.send({ action: "remove", position })))));
    const headings = [h("th", view.numbered_by), h("th.left", "Token"), h("th.left", { colSpan: 3 }, "In the file")];
    redraw(this.body,
      h("table", h("thead", h("tr", headings)), h("tbody", rows),
        h("tfoot", h("tr", h("td"), h("td.left.aside", "New entry"),
          this.form("new", "New entry", view.template, "Add", { action: "add" }), h("td")))),
      view.refusal && h("p.notice", { role: "alert" }, view.refusal),
      view.caution && h("p.aside", view.caution));
  }
}

function mount({ parentElement, data, setTriggerValue }) {
  const editor = (parentElement.editor ??= new TableEditor(rootOf(parentElement, "entries"), data));
  editor.send = (request) =>
    setTriggerValue("request", { ...request, query: editor.search.value, stamp: data.stamp });
  editor.show(data);
}
