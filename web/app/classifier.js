// From a picture to probabilities, as export/classifier.py does it, and for other people's models.

import { Tensor, loadAndCompile } from "./runtime/litert.js";
import { fitInSquare, flatten, resize } from "./pixels.js";
import { PageReader } from "./reading.js";
import { Scores } from "./scores.js";
import { Flatbuffer } from "./tflite.js";

const FRAMING_OUTPUTS = "1,28,28,1 1,4"; // after a digit model's probabilities: seen and window
const ARRAYS = { float32: Float32Array, uint8: Uint8Array };
const RANGES = {
  byte: (value) => value,
  unit: (value) => value / 255,
  signed: (value) => value / 127.5 - 1,
  imagenet: (value, c) => (value / 255 - [0.485, 0.456, 0.406][c]) / [0.229, 0.224, 0.225][c],
};

const count = (shape) => shape.reduce((a, b) => a * b, 1);

function pictureLayout(shape) {
  const [batch, a, b, c = 1] = shape;
  if (batch === 1 && shape.length === 2 && Number.isInteger(Math.sqrt(a)) && a >= 64) {
    return { height: Math.sqrt(a), width: Math.sqrt(a), channels: 1 };
  }
  if (batch === 1 && [3, 4].includes(shape.length)) {
    if (c === 1 || c === 3) return { height: a, width: b, channels: c };
    if (a === 1 || a === 3) return { height: b, width: c, channels: a, channelsFirst: true };
  }
  throw new Error(`takes numbers of shape [${shape.join(", ")}], which is not one picture.`);
}

// The messages of its errors follow the name of the model's file.
export class Classifier {
  static async open(bytes, { foreign, numbers, readerVotes }) {
    if (new TextDecoder().decode(bytes.subarray(4, 8)) !== "TFL3") {
      throw new Error("is not a .tflite model.");
    }
    const file = new Flatbuffer(bytes);
    let model;
    try {
      file.fixBatchSize();
      model = await loadAndCompile(bytes, { accelerator: "wasm" });
    } catch (error) {
      throw new Error(
        "is damaged, or needs something that browsers do not have. Convert it again, with built-in " +
          `operations and a float32 or uint8 input and output. (${error.message})`,
      );
    }
    const classifier = new Classifier(model, new Scores(file.outputQuantisation()));
    if (numbers && classifier.framed && classifier.classes === 10) {
      const readDigit = (picture) => classifier.#readDigit(picture);
      classifier.pageReader = await PageReader.open(numbers, readDigit, readerVotes);
    }
    // These show whether the model runs at all, and whether its scores are raw.
    for (const shade of foreign ? [(i) => i % 251, () => 0, () => 255] : []) {
      const data = new Uint8ClampedArray(4 * 64 * 64).map((_, i) => (i % 4 < 3 ? shade(i) : 255));
      await classifier.classify(new ImageData(data, 64));
    }
    return classifier;
  }

  constructor(model, scoring) {
    const inputs = model.getInputDetails();
    // The converter stores outputs in any order, but numbers their names in the model's.
    const outputs = [...model.getOutputDetails()].sort((a, b) => (a.name < b.name ? -1 : 1));
    const [scores, ...others] = outputs.map(({ shape }) => shape);
    Object.assign(this, { model, scoring, outputs, input: inputs[0] });
    this.framed = others.join(" ") === FRAMING_OUTPUTS;
    const plain = !others.length && count(scores) === Math.max(...scores);
    if (inputs.length !== 1 || !(this.framed || plain)) {
      throw new Error("is not an image classifier. It must take one picture and give one score per class.");
    }
    if (![...inputs, ...outputs].every(({ dtype }) => dtype in ARRAYS)) {
      throw new Error("needs a float32 or uint8 input and output. Convert it again with those.");
    }
    this.layout = pictureLayout(this.input.shape);
    this.classes = Math.max(count(scores), 2);
  }

  // `rgba` is an ImageData, and may be overwritten.
  classify(rgba, settings = {}) {
    if (!this.framed) return this.#readPhoto(rgba, settings);
    const grey = flatten(rgba, 1);
    return this.pageReader && settings.digits ? this.pageReader.read(grey) : this.#readDigit(grey);
  }

  async #run(values) {
    const input = new Tensor(values, this.input.shape);
    const outputs = await this.model.run([input]);
    const arrays = this.outputs.map(({ index }) => outputs[index].toTypedArray().slice());
    for (const tensor of [input, ...outputs]) tensor.delete();
    return arrays;
  }

  async #readPhoto(rgba, { invert = false, grayscale = false, range = "byte" }) {
    const { width, height, channels, channelsFirst } = this.layout;
    const seen = resize(flatten(rgba, grayscale ? 1 : channels), width, height);
    if (invert) seen.data = seen.data.map((value) => 255 - value);
    const scale = RANGES[this.input.dtype === "uint8" ? "byte" : range];
    const area = width * height;
    const values = new ARRAYS[this.input.dtype](area * channels);
    for (let p = 0; p < area; p++) {
      for (let c = 0; c < channels; c++) {
        const value = seen.data[seen.channels === 1 ? p : 3 * p + c];
        values[channelsFirst ? c * area + p : p * channels + c] = scale(value, c);
      }
    }
    return { probabilities: this.scoring.probabilities((await this.#run(values))[0]), seen };
  }

  async #readDigit(picture) {
    const [scores, data] = await this.#run(fitInSquare(picture, this.layout.width));
    const seen = { data: Uint8Array.from(data), width: 28, height: 28, channels: 1 };
    return { probabilities: this.scoring.probabilities(scores), seen };
  }
}
