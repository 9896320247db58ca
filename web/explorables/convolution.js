// A filter on a digit. State: `digits`, each a square of pixels from 0 to 1.
import { brief, card, clamp, options, player, range, steer, sum } from "./common.js";

const WORDS = {
  title: "Slide a filter over a digit",
  question:
    "Choose the digit 1. Can you edit the filter so that it lights up the left side? What does stride 2 do to the map?",
  answer:
    "Put negative weights in the left column and positive ones in the right: the sum is then large where dark is on the left and light is on the right. Stride 2 halves the map’s height and width.",
};
const FILTERS = {
  "top edge": [-1, -1, -1, 0, 0, 0, 1, 1, 1],
  "left edge": [-1, 0, 1, -1, 0, 1, -1, 0, 1],
  blur: Array(9).fill(0.1),
  copy: [0, 0, 0, 0, 1, 0, 0, 0, 0],
};

// As in Keras, "same" adds only as many zeros as it needs, and the odd one goes at the far end.
export function convolve(image, weights, stride, padding) {
  const side = image.length;
  const size = padding === "same" ? Math.ceil(side / stride) : Math.floor((side - 3) / stride) + 1;
  const zeros = Math.max((size - 1) * stride + 3 - side, 0);
  const corner = (place) => place * stride - (zeros >> 1);
  const under = (row, column) =>
    range(9).map((i) => image[corner(row) + Math.floor(i / 3)]?.[corner(column) + (i % 3)] ?? 0);
  const map = range(size).map((row) =>
    range(size).map((column) => sum(under(row, column).map((pixel, i) => pixel * weights[i]))),
  );
  return { map, size, zeros, corner, under };
}

const square = (x, y, side, rest) => `<rect x="${x}" y="${y}" width="${side}" height="${side}" ${rest}/>`;
const shade = (pixel) => `hsl(0 0% ${100 * pixel}%)`;
const tint = (share) =>
  `color-mix(in srgb, var(--${share > 0 ? "above" : "below"}) ${Math.abs(100 * share).toFixed()}%, var(--pale))`;

function render({ model, el }) {
  const { digits } = model.get("state");
  const weight = (i) =>
    `<input type="number" step="any" min="-9" max="9" aria-label="Weight in row ${1 + Math.floor(i / 3)}, column ${1 + (i % 3)}">`;
  const part = card(
    el,
    WORDS,
    `<div class="ex-controls">
      <label>Digit <select name="digit">${options(Object.keys(digits))}</select></label>
      <label>Filter <select name="filter">${options(Object.keys(FILTERS))}<option hidden>your own</option></select></label>
      <label>Stride <select name="stride">${options([1, 2, 3])}</select></label>
      <label>Padding <select name="padding">${options(["valid", "same"])}</select></label>
      <label><input type="checkbox" name="relu"> ReLU</label>
      <button type="button" name="play">Play</button>
    </div>
    <div class="ex-pair">
      <div><div class="ex-label">Image <span>drag the window</span></div>
        <svg class="ex-image" aria-label="The image. Arrow keys move the window."></svg></div>
      <div><div class="ex-label">Feature map <span class="ex-size"></span></div>
        <svg class="ex-map" aria-label="The feature map. Arrow keys move the window."></svg></div>
    </div>
    <div class="ex-working">
      <div><div class="ex-label">Window</div><div class="ex-nine ex-window"></div></div><b>×</b>
      <div><div class="ex-label">Filter <span>edit it</span></div><div class="ex-nine ex-weights">${range(9).map(weight).join("")}</div></div><b>=</b>
      <div><div class="ex-label">Products</div><div class="ex-nine ex-products"></div></div>
    </div>
    <div class="ex-result" aria-live="polite"></div>
    <div class="ex-note">In the map, red is above 0 and blue is below.</div>`,
  );
  const fields = [...part("weights").children];
  const side = Object.values(digits)[0].length;
  let centre = [6.5, 3.5]; // of the window, in pixels; it stays put when the stride changes
  let shown = Infinity; // how many cells of the map Play has filled in
  let now;

  function update() {
    const image = digits[part("digit").value];
    const weights = fields.map((field) => clamp(field.valueAsNumber || 0, -9, 9));
    const stride = +part("stride").value;
    const { map, size, zeros, corner, under } = convolve(image, weights, stride, part("padding").value);
    const [column, row] = centre.map((at) => clamp(Math.round((at - 1.5 - corner(0)) / stride), 0, size - 1));
    now = { size, corner, row, column };

    const cells = range((side + zeros) ** 2).map((i) => {
      const [x, y] = [i % (side + zeros), Math.floor(i / (side + zeros))].map((n) => n + corner(0));
      if (image[y]?.[x] !== undefined) return square(x, y, 1, `fill="${shade(image[y][x])}" class="ex-pixel"`);
      return `${square(x, y, 1, 'class="ex-zero"')}<text x="${x + 0.5}" y="${y + 0.7}" font-size=".6">0</text>`;
    });
    part("image").setAttribute("viewBox", `-1.2 -1.2 ${side + 2.4} ${side + 2.4}`);
    part("image").innerHTML = cells.join("") + square(corner(column), corner(row), 3, 'class="ex-mark"');

    const relu = part("relu").checked;
    const limit = Math.max(...map.flat().map(Math.abs)) || 1;
    const sums = map.flat().map((value, i) => {
      const fill = i > shown ? "none" : tint((relu ? Math.max(value, 0) : value) / limit);
      return square(i % size, Math.floor(i / size), 1, `style="fill:${fill}" class="ex-cell"`);
    });
    // Its cells are as large as the image's, so that a smaller map looks smaller.
    const margin = 1.2 + (side - size) / 2;
    part("map").setAttribute("viewBox", `${-margin} ${-margin} ${side + 2.4} ${side + 2.4}`);
    part("map").innerHTML = sums.join("") + square(column, row, 1, 'class="ex-mark"');
    part("size").textContent = `${size} × ${size}`;

    const pixels = under(row, column);
    const products = pixels.map((pixel, i) => pixel * weights[i]);
    const strongest = Math.max(...weights.map(Math.abs)) || 1;
    const paint = (value) => tint((0.45 * value) / strongest);
    fields.forEach((field, i) => (field.style.background = paint(weights[i])));
    part("window").innerHTML = pixels
      .map((p) => `<span style="background:${shade(p)};color:${p > 0.45 ? "#000" : "#fff"}">${brief(p)}</span>`)
      .join("");
    part("products").innerHTML = products
      .map((product) => `<span style="background:${paint(product)}">${brief(product)}</span>`)
      .join("");
    const terms = products.filter((product) => brief(product) !== "0");
    const written = terms.map((term, i) => (i ? `${term < 0 ? "−" : "+"} ${brief(Math.abs(term))}` : brief(term)));
    const total = map[row][column];
    part("result").innerHTML =
      `Sum: ${terms.length > 1 ? `${written.join(" ")} = ` : ""}<b>${brief(total)}</b>` +
      (relu && brief(total) !== "0" ? `, and ReLU ${total < 0 ? "makes it <b>0</b>" : "keeps it"}` : "");
  }

  function visit(column, row) {
    centre = [column, row].map((place) => now.corner(clamp(place, 0, now.size - 1)) + 1.5);
    update();
  }

  function advance() {
    shown = now.row * now.size + now.column + 1;
    if (shown < now.size ** 2) visit(shown % now.size, Math.floor(shown / now.size));
    return shown < now.size ** 2 - 1;
  }

  const begin = () => shown < now.size ** 2 - 1 || visit((shown = 0), 0);
  const stop = player(part("play"), 130, begin, advance);
  const byHand = (change) => (...values) => {
    stop();
    shown = Infinity;
    change(...values);
  };
  const nudge = byHand((dx, dy) => visit(now.column + dx, now.row + dy));
  const drag = byHand((x, y) => {
    centre = [x, y];
    update();
  });
  steer(part("image"), drag, nudge);
  steer(part("map"), byHand((x, y) => visit(Math.floor(x), Math.floor(y))), nudge);

  const fill = () => FILTERS[part("filter").value]?.forEach((value, i) => (fields[i].value = value));
  part("filter").oninput = fill;
  part("weights").oninput = () => (part("filter").value = "your own");
  part("weights").onchange = ({ target }) => (target.value = clamp(target.valueAsNumber || 0, -9, 9));
  el.oninput = byHand(update);
  part("digit").value = 7;
  fill();
  update();
  return stop;
}

export default { render };
