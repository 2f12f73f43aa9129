// Edits a conversation turn by turn. It keeps the JSON in a hidden editor, which reports it.
import "./template_lines.js";

const TURN_ROLES = ["system", "user", "assistant", "tool"];
const REASONING_FIELDS = ["reasoning_content", "thinking", "reasoning"];

/** Keeps each number as it was written, since a template prints 1.0 and 1 differently. */
function parseExactly(text) {
  return JSON.parse(text, (_, value, context) => (typeof value === "number" && context && JSON.rawJSON ? JSON.rawJSON(context.source) : value));
}

function isObject(value) {
  return Boolean(value) && typeof value === "object" && !Array.isArray(value);
}

class TurnEditor {
  constructor(area) {
    this.area = area;
    this.root = h("div.panel.source-box.turns");
    area.hidden = true;
    area.parentNode.append(this.root);
    this.root.addEventListener("focusin", (event) => announce("chat-editing", Number(event.target.closest(".turn-row")?.dataset.path)));
    this.root.addEventListener("focusout", () => announce("chat-editing", NaN));
    listen(this.root, "chat-source", (source) => {
      const paths = (source?.paths ?? []).map(([name, at]) => (name === "messages" ? `${at}` : name));
      for (const row of this.root.children) row.classList.toggle("lit", paths.includes(row.dataset.path));
      scrollWithin(this.root, this.root.querySelector(".lit"));
    });
  }

  show() {
    if (this.json === this.area.value) return;
    this.json = this.area.value;
    try {
      const value = this.json.trim() ? parseExactly(this.json) : [];
      this.conversation = Array.isArray(value) ? { messages: value } : value;
      if (!this.conversation.messages.every((message) => typeof message.role === "string")) throw new TypeError();
      this.draw();
    } catch {
      redraw(this.root, h("p.aside", "This is not one list of messages, so edit it as JSON."));
    }
  }

  save() {
    this.json = this.area.value = JSON.stringify(this.conversation, null, 2);
    this.area.oninput();
  }

  /** Returns a handler that changes the conversation's structure, and then focuses a control. */
  change(edit, control) {
    return (event) => {
      edit(event);
      this.save();
      this.draw();
      if (control) this.root.querySelector(`[data-control="${control}"]`)?.focus();
    };
  }

  draw() {
    const { conversation } = this;
    const { messages } = conversation;
    const role = messages.at(-1)?.role === "user" || messages.at(-1)?.role === "tool" ? "assistant" : messages.at(-1)?.tool_calls ? "tool" : "user";
    const tool = { type: "function", function: { name: "search", description: "Searches the web.", parameters: { type: "object", properties: {} } } };
    redraw(this.root, messages.map((message, at) => this.drawTurn(message, at)),
      conversation.tools && h("div.turn-row", { "data-path": "tools" }, h(".aside.role", "tools"),
        h("div.fields", this.field(conversation, "tools", "Tools", true)),
        this.remover("Remove the tools", () => delete conversation.tools)),
      h("div.turn-row.adders",
        button("add-turn", "Add a turn", this.change(() => messages.push({ role, content: "" }), `Message ${messages.length + 1}`)),
        !conversation.tools && button("add-tools", "Add tools", this.change(() => (conversation.tools = [tool]), "Tools"))));
  }

  drawTurn(message, at) {
    const { messages } = this.conversation;
    const name = `message ${at + 1}`;
    const roles = [...new Set([...TURN_ROLES, message.role])].map((role) => h("option", { selected: role === message.role }, role));
    const reasoning = REASONING_FIELDS.find((key) => typeof message[key] === "string");
    const calls = Array.isArray(message.tool_calls) ? message.tool_calls : [];
    const addCall = () => (message.tool_calls = [...calls, { type: "function", function: { name: "search", arguments: {} } }]);
    return h("div.turn-row", { "data-path": `${at}` },
      h("select.role", { "aria-label": `Role of ${name}`, "data-control": `role-${at}`, onchange: this.change((event) => (message.role = event.target.value)) }, roles),
      h("div.fields",
        reasoning && h("div.part", h(".aside", "reasoning"), this.field(message, reasoning, `Reasoning of ${name}`),
          this.remover(`Remove the reasoning of ${name}`, () => delete message[reasoning])),
        this.field(message, "content", `Message ${at + 1}`, typeof (message.content ?? "") !== "string"),
        calls.map((call, number) => this.drawCall(message, call, `call ${number + 1} of ${name}`))),
      message.role === "assistant" && h(".adders",
        !reasoning && button(`reason-${at}`, "+ think", this.change(() => (message.reasoning_content = ""), `Reasoning of ${name}`), { "aria-label": `Add reasoning to ${name}` }),
        button(`call-${at}`, "+ call", this.change(addCall, `Name of call ${calls.length + 1} of ${name}`), { "aria-label": `Add a tool call to ${name}` })),
      this.remover(`Remove ${name}`, () => messages.splice(at, 1)));
  }

  drawCall(message, call, name) {
    const holder = isObject(call.function) ? call.function : call;
    return h("div.part.call", this.field(holder, "name", `Name of ${name}`),
      this.field(holder, "arguments", `Arguments of ${name}`, typeof holder.arguments !== "string"),
      this.remover(`Remove ${name}`, () => {
        message.tool_calls = message.tool_calls.filter((each) => each !== call);
        if (!message.tool_calls.length) delete message.tool_calls;
      }));
  }

  remover(label, remove) {
    return button(label, "×", this.change(remove, "add-turn"), { className: "remove", "aria-label": label, title: label });
  }

  /** JSON that is still invalid is marked, and the conversation keeps the last valid value. */
  field(holder, key, label, isJson = false) {
    const value = isJson ? JSON.stringify(holder[key] ?? {}) : `${holder[key] ?? ""}`;
    const field = h("textarea", { value, rows: 1, spellcheck: false, dir: "auto", "aria-label": label, "data-control": label });
    field.oninput = () => {
      try {
        holder[key] = isJson ? parseExactly(field.value) : field.value;
        field.ariaInvalid = false;
        this.save();
      } catch {
        field.ariaInvalid = true;
      }
    };
    field.onblur = () => this.area.onblur();
    return h("div.field", field, isJson && h(".invalid", "Not valid JSON yet, so the last valid value is used."));
  }
}
