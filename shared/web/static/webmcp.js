// Keeps the browser's WebMCP registry equal to the server's list of tools.
import { get, post } from "./calls.js";

export const modelContext = document.modelContext ?? navigator.modelContext ?? null;

export class Registry {
  #registered = new Map();
  #running = new Map();
  #wanted = [];
  #queue = Promise.resolve();

  // `onResult(name, envelope, client)` runs before the agent gets its answer.
  constructor(url, { exposedTo, send = post, onResult = () => {} } = {}) {
    Object.assign(this, { url, exposedTo, send, onResult });
  }

  // One at a time, so that an older list never overwrites a newer one.
  refresh() {
    return this.#enqueue(async () => {
      this.#wanted = (await (await get(this.url)).json()).tools;
    });
  }

  #enqueue(step = () => {}) {
    if (!modelContext) return this.#queue;
    this.#queue = this.#queue.then(step).then(() => this.#reconcile()).catch(console.warn);
    return this.#queue;
  }

  async #reconcile() {
    const wanted = new Map(this.#wanted.map((tool) => [tool.name, JSON.stringify(tool)]));
    for (const [name, entry] of this.#registered) {
      // Unchanged tools stay, or an agent would lose its list mid-task; running ones must deliver first.
      if (wanted.get(name) === entry.declaration || this.#running.get(name)) continue;
      entry.controller.abort();
      modelContext.unregisterTool?.(name);
      this.#registered.delete(name);
    }
    for (const tool of this.#wanted.filter(({ name }) => !this.#registered.has(name))) {
      const controller = new AbortController();
      const execute = (input, client) => this.#execute(tool.name, input, client);
      const options = { signal: controller.signal, ...(this.exposedTo && { exposedTo: this.exposedTo }) };
      await modelContext.registerTool({ ...tool, execute }, options);
      this.#registered.set(tool.name, { controller, declaration: wanted.get(tool.name) });
    }
    document.dispatchEvent(new CustomEvent("planpact:tools", { detail: [...this.#registered.keys()] }));
  }

  async #execute(name, input, client) {
    this.#running.set(name, (this.#running.get(name) ?? 0) + 1);
    try {
      const envelope = await this.send(`${this.url}/${name}`, input ?? {}, client?.signal);
      await this.onResult(name, envelope, client);
      return envelope;
    } finally {
      setTimeout(() => {
        this.#running.set(name, this.#running.get(name) - 1);
        this.#enqueue();
      });
    }
  }
}
