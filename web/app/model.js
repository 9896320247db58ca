// The page's handle on a model that runs in worker.js.

export class Model {
  #worker = new Worker("worker.js");
  #settle = () => {};
  #failure = null;

  constructor() {
    this.#worker.onmessage = ({ data }) => this.#settle(data);
    this.#worker.onerror = () => {
      this.#failure = { error: "could not be started. Reload the page." };
      this.#settle(this.#failure);
    };
  }

  // `file` is a Blob, or a promise of one: the runtime starts while that arrives.
  static async open(name, file) {
    const model = Object.assign(new Model(), { name });
    try {
      const bytes = new Uint8Array(await (await file).arrayBuffer());
      return Object.assign(model, await model.#ask({ bytes }, bytes.buffer));
    } catch (error) {
      model.close();
      throw error;
    }
  }

  // One picture at a time. Gives nothing if the model is closed meanwhile.
  classify(rgba, settings) {
    return this.#ask({ rgba, settings }, rgba.data.buffer);
  }

  close() {
    this.#worker.terminate();
    this.#settle({});
  }

  async #ask(message, buffer) {
    const reply = new Promise((resolve) => (this.#settle = resolve));
    this.#worker.postMessage(message, [buffer]);
    const { result, error } = this.#failure ?? (await reply);
    if (error) throw new Error(`${this.name} ${error}`);
    return result;
  }
}
