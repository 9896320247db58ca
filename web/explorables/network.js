// A drawing on its way through a digit model. State: `layers` and `samples`. With `naive` it is
// lesson 05's first pad, for the site: no maps, and the drawing is only shrunk, dark on light.
import { BOX, Ink } from "../app/ink.js";
import { card, percent, range, softmax, sum } from "./common.js";
import { forward, unpack } from "./layers.js";

const WORDS = {
  title: "Inside your network",
  question:
    "Draw a 1, then add a bar on top to make it a 7. Can you find a map that lights up for the bar only? In which layer can you no longer see the digit?",
  answer:
    "There is usually one in the first few layers: its filter has learned to find level strokes. In a network with two poolings, the digit is hard to see after the second. By then the maps say what is there, more than where.",
};
const SPAN = 20; // MNIST's digits span 20 of its 28 pixels, and their centre of mass is in the middle
const MNIST_PEN = 2.4; // about as wide as its strokes
const FINE = 4; // strokes are drawn this much larger, then averaged, for smooth edges

function rasterise(strokes, scale, [left, top], width) {
  const side = 28 * FINE;
  const pen = new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true });
  Object.assign(pen, { lineWidth: width * FINE, lineCap: "round", lineJoin: "round" });
  for (const stroke of strokes) {
    const points = stroke.map(([x, y]) => [FINE * (left + x * scale), FINE * (top + y * scale)]);
    pen.moveTo(points[0][0] - 0.01, points[0][1]); // so that a tap leaves a dot
    for (const point of points) pen.lineTo(...point);
  }
  pen.stroke();
  const { data } = pen.getImageData(0, 0, side, side);
  const pixels = new Float32Array(28 * 28);
  for (let i = 0; i < side * side; i++) {
    pixels[Math.floor(i / side / FINE) * 28 + Math.floor((i % side) / FINE)] += data[4 * i + 3] / FINE ** 2;
  }
  return pixels;
}

// The strokes as MNIST would have them, whatever their size and place on the pad.
export function frame(strokes) {
  const ends = [0, 1].map((axis) => {
    const places = strokes.flat().map((point) => point[axis]);
    return [Math.min(...places), Math.max(...places)];
  });
  const scale = (SPAN - MNIST_PEN) / Math.max(...ends.map(([low, high]) => high - low), 1);
  const corner = ends.map(([low, high]) => 14 - (scale * (low + high)) / 2);
  const first = rasterise(strokes, scale, corner, MNIST_PEN);
  const centre = [(i) => i % 28, (i) => Math.floor(i / 28)].map(
    (place) => sum(first.map((ink, i) => ink * place(i))) / sum(first),
  );
  return rasterise(strokes, scale, corner.map((at, axis) => at + 14 - centre[axis]), MNIST_PEN);
}

const shrink = (strokes) => rasterise(strokes, 28 / BOX, [0, 0], 1.2);

function plot(canvas, colourAt) {
  const picture = new ImageData(canvas.width, canvas.height);
  for (let i = 0; i < canvas.width * canvas.height; i++) picture.data.set(colourAt(i), 4 * i);
  canvas.getContext("2d").putImageData(picture, 0, 0);
}

// One channel to a canvas, all on one scale: red above 0, blue below, and clear at 0.
function plotChannels(canvases, numbers, channels) {
  const limit = numbers.reduce((most, n) => Math.max(most, Math.abs(n)), 1e-9);
  canvases.forEach((canvas, channel) =>
    plot(canvas, (i) => {
      const share = (numbers[i * channels + channel] ?? 0) / limit;
      return [...(share > 0 ? [200, 30, 20] : [20, 100, 200]), 255 * Math.tanh(2 * Math.abs(share))];
    }),
  );
}

// A layer's row on the page, and the function that shows its output there.
function stage(layer, mostMaps, withFilters) {
  const { shape, size } = layer;
  const channels = shape.length === 3 ? shape[2] : 1;
  const count = Math.min(channels, mostMaps);
  const length = shape.reduce((a, b) => a * b);
  const across = Math.min(length, Math.max(80, Math.ceil(Math.sqrt(12 * length))));
  const canvas = (height, width, kind) => `<canvas class="${kind}" width="${width}" height="${height}"></canvas>`;
  const tile = `<div>${canvas(shape[0], shape[1], "ex-output")}${withFilters ? canvas(...size, "ex-filter") : ""}</div>`;
  const remarks = [
    shape.join(" × "),
    count < channels && `the first ${count} maps`,
    withFilters && "each map has its filter below it",
  ];
  const row = document.createElement("div");
  row.innerHTML = `
    <div class="ex-label">${layer.name} <span>${remarks.filter(Boolean).join(", ")}</span></div>
    <div class="${shape.length === 3 ? "ex-tiles" : "ex-strip"}" role="img" aria-label="What this layer gives out">
      ${shape.length === 3 ? tile.repeat(count) : canvas(Math.ceil(length / across), across, "ex-output")}
    </div>`;
  if (withFilters) plotChannels(row.querySelectorAll(".ex-filter"), layer.kernel, channels);
  return { row, show: (numbers) => plotChannels(row.querySelectorAll(".ex-output"), numbers, channels) };
}

function render({ model, el }) {
  const { samples, naive = false, ...state } = model.get("state");
  const layers = unpack(state.layers);
  const bar = (digit) => `<div class="ex-row"><i class="ex-bar"></i><b>${digit}</b></div>`;
  const part = card(
    el,
    naive ? { title: "Draw a digit" } : WORDS,
    `<div class="ex-network">
      <div class="ex-desk">
        <div><div class="ex-label">Draw here</div><canvas class="ex-pad" width="560" height="560"></canvas></div>
        <div class="ex-reading">
          <div><div class="ex-label">It sees</div><canvas class="ex-seen" width="28" height="28" role="img" aria-label="The 28 by 28 input"></canvas></div>
          <div aria-live="polite" aria-atomic="true"><div class="ex-label">It says</div><b class="ex-answer"></b> <span class="ex-sure"></span></div>
        </div>
        <div class="ex-columns" role="img">${range(10).map(bar).join("")}</div>
        <div class="ex-controls">
          <button type="button" name="clear">Clear</button>
          <button type="button" name="sample">Next example</button>
          ${naive ? "" : '<label><input type="checkbox" name="framed" checked> Frame it as MNIST does</label>'}
        </div>
      </div>
      ${naive ? "" : '<div class="ex-stages"><div class="ex-note">What each layer gives out. Red is above 0, and blue is below.</div></div>'}
    </div>`,
  );
  const first = layers.find((layer) => layer.operation === "convolve" && layer.input[2] === 1);
  const mostMaps = layers.filter((layer) => layer.shape.length === 3).length > 5 ? 16 : 32;
  const stages = layers.map((layer, index) => {
    const hidden = naive || layer.name === "Rescaling" || index === layers.length - 1;
    return hidden ? null : stage(layer, mostMaps, layer === first);
  });
  part("stages")?.append(...stages.filter(Boolean).map(({ row }) => row));
  const last = `<div class="ex-label">${layers.at(-1).name} <span>10, shown as the ten bars</span></div>`;
  part("stages")?.insertAdjacentHTML("beforeend", last);

  function update() {
    const blank = !ink.strokes.length;
    const light = (part("framed")?.checked && !blank ? frame : shrink)(ink.strokes);
    const pixels = naive ? light.map((pixel) => 255 - pixel) : light;
    const outputs = forward(layers, pixels);
    const scores = outputs.at(-1);
    const shares = ["softmax", "sigmoid"].includes(layers.at(-1).activation) ? scores : softmax(scores);
    const best = blank ? -1 : shares.indexOf(Math.max(...shares));
    plot(part("seen"), (i) => [pixels[i], pixels[i], pixels[i], 255]);
    stages.forEach((one, index) => one?.show(blank ? [] : outputs[index]));
    [...part("columns").children].forEach((column, digit) => {
      column.style.setProperty("--share", blank ? "0%" : percent(shares[digit]));
      column.classList.toggle("ex-best", digit === best);
    });
    const spoken = range(10).map((digit) => `${digit}: ${percent(shares[digit])}`);
    part("columns").ariaLabel = blank ? "No probabilities yet" : `Probabilities. ${spoken.join(", ")}`;
    part("answer").textContent = blank ? "" : best;
    part("sure").textContent = blank ? "" : percent(shares[best]);
  }

  let restUntil = 0; // a large model runs less often, so that the pen stays smooth
  const ink = new Ink(part("pad"), (ended) => {
    const began = performance.now();
    if (!ended && began < restUntil) return;
    update();
    restUntil = began + Math.max(3 * (performance.now() - began), 30);
  });
  const show = (strokes) => {
    ink.show(structuredClone(strokes));
    update();
  };
  let sample = 7;
  part("clear").onclick = () => show([]);
  part("sample").onclick = () => show(samples[++sample % 10]);
  el.oninput = update;
  show(samples[sample]);
}

export default { render };
