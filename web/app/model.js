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

  // A file is a Blob, or a promise of one: the runtime starts while that arrives.
  static async open(name, file, { numbersFile, ...options }) {
    const model = Object.assign(new Model(), { name, numbersFile });
    try {
      const read = async (blob) => blob && new Uint8Array(await (await blob).arrayBuffer());
      const [bytes, numbers] = await Promise.all([file, numbersFile].map(read));
      const { classes, ...facts } = await model.#ask({ bytes, numbers, ...options }, bytes.buffer);
      const labels = Array.from({ length: classes }, (_, index) => String(index));
      return Object.assign(model, facts, { labels });
    } catch (error) {
      model.close();
      throw error;
    }
  }

  // Its labels are numbers until a file gives it good ones.
  async readLabels(file) {
    const text = (await file.text()).replace(/[\r\n]+$/, "");
    const lines = text ? text.split(/\r\n?|\n/) : [];
    const blank = lines.findIndex((line) => !line.trim());
    const advice = "It needs one label per line, in the model's order.";
    if (blank >= 0) throw new Error(`Line ${blank + 1} of ${file.name} is blank. ${advice}`);
    if (lines.length !== this.labels.length) {
      const classes = `${this.name} has ${this.labels.length} classes`;
      throw new Error(`${file.name} has ${lines.length} lines, but ${classes}. ${advice}`);
    }
    this.labels = lines;
  }

  // One picture at a time. Gives nothing if the model is closed meanwhile.
  classify(rgba, settings) {
    const digits = this.labels.join() === "0,1,2,3,4,5,6,7,8,9";
    return this.#ask({ rgba, settings: { ...settings, digits } }, rgba.data.buffer);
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
