// Runs the layers that explorables/network.py describes, and keeps what each gives out.
// Numbers are flat arrays in Keras's order: row, then column, then channel.
import { softmax } from "./common.js";

const ACTIVATIONS = {
  linear: (numbers) => numbers,
  relu: (numbers) => numbers.map((n) => Math.max(n, 0)),
  sigmoid: (numbers) => numbers.map((n) => 1 / (1 + Math.exp(-n))),
  tanh: (numbers) => numbers.map(Math.tanh),
  softmax,
};

// Call `visit(out, at, tap)` for each pixel `at` under each window `out`; `tap` is its place there.
function slide({ input, shape, size, strides }, visit) {
  const before = [0, 1].map((i) => Math.max((shape[i] - 1) * strides[i] + size[i] - input[i], 0) >> 1);
  for (let out = 0; out < shape[0] * shape[1]; out++) {
    for (let tap = 0; tap < size[0] * size[1]; tap++) {
      const y = Math.floor(out / shape[1]) * strides[0] - before[0] + Math.floor(tap / size[1]);
      const x = (out % shape[1]) * strides[1] - before[1] + (tap % size[1]);
      if (y >= 0 && y < input[0] && x >= 0 && x < input[1]) visit(out, y * input[1] + x, tap);
    }
  }
}

// Add one position's channels, times a block of the kernel, to one position of the result.
function mix({ input, shape, kernel }, numbers, result, out, at, block) {
  const [channels, units] = [input.at(-1), shape.at(-1)];
  for (let channel = 0; channel < channels; channel++) {
    const number = numbers[at * channels + channel];
    const row = (block * channels + channel) * units;
    for (let unit = 0; number && unit < units; unit++) result[out * units + unit] += number * kernel[row + unit];
  }
}

const filled = (shape, each) =>
  new Float32Array(shape.reduce((a, b) => a * b)).map((_, i) => each(i % shape.at(-1)));

function pool(layer, numbers, start, combine) {
  const channels = layer.shape.at(-1);
  const result = filled(layer.shape, () => start);
  const counts = new Uint16Array(result.length / channels);
  slide({ ...layer, shape: layer.grid }, (out, at) => {
    counts[out]++;
    for (let c = 0; c < channels; c++) {
      result[out * channels + c] = combine(result[out * channels + c], numbers[at * channels + c], counts[out]);
    }
  });
  return result;
}

const OPERATIONS = {
  keep: (layer, numbers) => numbers,
  scale: ({ scale, offset }, numbers) =>
    numbers.map((n, i) => n * scale[i % scale.length] + offset[i % offset.length]),
  max: (layer, numbers) => pool(layer, numbers, -Infinity, (most, n) => Math.max(most, n)),
  mean: (layer, numbers) => pool(layer, numbers, 0, (mean, n, count) => mean + (n - mean) / count),
  convolve(layer, numbers) {
    const result = filled(layer.shape, (unit) => layer.bias[unit]);
    slide(layer, (out, at, tap) => mix(layer, numbers, result, out, at, tap));
    return result;
  },
  dense(layer, numbers) {
    const result = filled(layer.shape, (unit) => layer.bias[unit]);
    for (let at = 0; at < numbers.length / layer.input.at(-1); at++) mix(layer, numbers, result, at, at, 0);
    return result;
  },
};

const floats = (base64) => new Float32Array(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)).buffer);

export const unpack = (layers) =>
  layers.map((layer) => ({
    ...layer,
    ...Object.fromEntries(Object.entries(layer.weights).map(([name, text]) => [name, floats(text)])),
  }));

export function forward(layers, pixels) {
  let numbers = Float32Array.from(pixels);
  return layers.map(
    (layer) => (numbers = ACTIVATIONS[layer.activation](OPERATIONS[layer.operation](layer, numbers))),
  );
}
