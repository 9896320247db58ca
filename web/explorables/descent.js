// Optimizers in a long, narrow valley.
import { card, clamp, fixed, options, player, range, steer } from "./common.js";

const WORDS = {
  title: "Walk downhill on a map of the loss",
  question:
    "With SGD, what is the largest learning rate that still reaches the bottom? Does Adam survive a larger one?",
  answer:
    "0.3. At 0.4, SGD bounces between the steep walls for ever, and above that it flies out. Adam survives, because its steps stay about the size of the learning rate, however steep the slope is.",
};
const RATES = [0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 1, 3];
const STEPS = 50;
const EDGE = 3; // each weight runs from -EDGE to EDGE on the map
const [GENTLE, STEEP, TILT] = [0.5, 5, 0.45]; // how the valley curves along and across, and its angle
const BOTTOM = 0.01;

const turn = ([x, y], angle) => [
  x * Math.cos(angle) - y * Math.sin(angle),
  x * Math.sin(angle) + y * Math.cos(angle),
];

export function lossAt(weights) {
  const [along, across] = turn(weights, -TILT);
  return (GENTLE * along ** 2 + STEEP * across ** 2) / 2;
}

function gradientAt(weights) {
  const [along, across] = turn(weights, -TILT);
  return turn([GENTLE * along, STEEP * across], TILT);
}

// Keras's rules and defaults. Each gives one weight's step, at a learning rate of 1.
const OPTIMIZERS = {
  SGD: (gradient) => gradient,
  "SGD with momentum": (gradient, memory) => (memory.mean = 0.9 * memory.mean + gradient),
  RMSprop(gradient, memory) {
    memory.square = 0.9 * memory.square + 0.1 * gradient ** 2;
    return gradient / Math.sqrt(memory.square + 1e-7);
  },
  Adam(gradient, memory, count) {
    memory.mean = 0.9 * memory.mean + 0.1 * gradient;
    memory.square = 0.999 * memory.square + 0.001 * gradient ** 2;
    const correction = Math.sqrt(1 - 0.999 ** count) / (1 - 0.9 ** count);
    return (correction * memory.mean) / (Math.sqrt(memory.square) + 1e-7);
  },
};

export function descend(start, optimizer, rate) {
  const memories = start.map(() => ({ mean: 0, square: 0 }));
  const path = [start];
  for (let count = 1; count <= STEPS; count++) {
    const gradient = gradientAt(path.at(-1));
    path.push(path.at(-1).map((w, i) => w - rate * OPTIMIZERS[optimizer](gradient[i], memories[i], count)));
  }
  return path;
}

function outcome(path) {
  const losses = path.map(lossAt);
  if (losses.at(-1) > 1000) return "It flew out of the valley. The steps are too large.";
  const arrival = losses.findLastIndex((loss) => loss >= BOTTOM) + 1;
  if (arrival === 0) return "It starts at the bottom. Choose another start.";
  if (arrival < STEPS - 1) return `It reached the bottom at step ${arrival}.`;
  const [before, after] = [path.at(-2), path.at(-1)].map(gradientAt);
  const turnedBack = before[0] * after[0] + before[1] * after[1] < 0;
  if (turnedBack) return "It bounces from wall to wall. The steps are too large.";
  if (losses.some((loss, i) => loss > losses[i - 1])) return "It overshot, and has not settled yet.";
  return "It is still on its way down. The steps are small.";
}

const CONTOURS = [26, 18, 12, 7.5, 4.2, 2, 0.75, 0.15]
  .map((loss) => `<ellipse rx="${Math.sqrt((2 * loss) / GENTLE)}" ry="${Math.sqrt((2 * loss) / STEEP)}"/>`)
  .join("");

function terrain(path) {
  // The map's y runs upwards. A path is cut once it is far outside, where numbers grow huge.
  const gone = path.findIndex((weights) => Math.hypot(...weights) > 50);
  const points = path.slice(0, gone < 0 ? undefined : gone + 1).map(([x, y]) => [x, -y]);
  const dot = ([x, y], radius, kind) => `<circle class="${kind}" cx="${x}" cy="${y}" r="${radius}"/>`;
  return `
    <g class="ex-contours" transform="rotate(${(-TILT * 180) / Math.PI})">${CONTOURS}</g>
    <path class="ex-goal" d="M-.14 0h.28M0-.14v.28"/>
    <text x=".25" y="-.25" font-size=".26">lowest loss</text>
    <text x="0" y="${EDGE - 0.12}" font-size=".26">weight 1 →</text>
    <text transform="translate(${0.3 - EDGE} 0) rotate(-90)" font-size=".26">weight 2 →</text>
    <polyline class="ex-path" points="${points.join(" ")}"/>
    ${points.map((point) => dot(point, 0.045, "ex-point")).join("")}
    ${dot(points.at(-1), 0.1, "ex-point")}${dot(points[0], 0.14, "ex-start")}`;
}

function curve(losses, step) {
  const top = 1.25 * Math.max(losses[0], BOTTOM);
  const x = (count) => 44 + (250 * count) / STEPS;
  const y = (loss) => 150 - 138 * Math.min(loss / top, 50);
  const points = losses.slice(0, step + 1).map((loss, count) => `${x(count)},${y(loss)}`);
  return `
    ${[0, losses[0]].map((n) => `<path class="ex-rule" d="M44 ${y(n)}H294"/><text x="24" y="${y(n) + 4}">${fixed(n, n && 1)}</text>`).join("")}
    ${range(6).map((n) => `<text x="${x(10 * n)}" y="168">${10 * n}</text>`).join("")}
    <text x="169" y="185">step</text><text transform="translate(26 96) rotate(-90)">loss</text>
    <polyline class="ex-path" points="${points.join(" ")}"/>
    <circle class="ex-point" cx="${x(step)}" cy="${y(losses[step])}" r="5"/>`;
}

function render({ el }) {
  const part = card(
    el,
    WORDS,
    `<div class="ex-controls">
      <label>Optimizer <select name="optimizer">${options(Object.keys(OPTIMIZERS))}</select></label>
      <label class="ex-wide">Learning rate
        <input type="range" name="rate" max="${RATES.length - 1}" value="3"><b class="ex-rate-value"></b></label>
    </div>
    <div class="ex-halves">
      <div><div class="ex-label">The valley from above <span>drag the start</span></div>
        <svg class="ex-terrain" viewBox="${-EDGE} ${-EDGE} ${2 * EDGE} ${2 * EDGE}"
          aria-label="A map of the loss over two weights. Arrow keys move the start."></svg>
        <div class="ex-note">Rings join places of equal loss.</div></div>
      <div><div class="ex-label">The loss at each step</div>
        <svg class="ex-chart" viewBox="0 0 310 190" role="img" aria-label="The loss at each step"></svg>
        <div class="ex-controls">
          <button type="button" name="play">Play</button>
          <label class="ex-wide">Step <input type="range" name="step" max="${STEPS}" value="${STEPS}"></label>
        </div>
        <div class="ex-result" aria-live="polite"></div></div>
    </div>`,
  );
  let start = [-2.3, 1.2];

  function update() {
    const rate = RATES[part("rate").value];
    const step = part("step").valueAsNumber;
    const path = descend(start, part("optimizer").value, rate);
    const losses = path.map(lossAt);
    part("rate-value").textContent = rate;
    part("rate").ariaValueText = rate;
    part("terrain").innerHTML = terrain(path.slice(0, step + 1));
    part("chart").innerHTML = curve(losses, step);
    const loss = losses[step] > 1000 ? "over 1,000" : fixed(losses[step], 3);
    part("result").innerHTML = `Loss after step ${step}: <b>${loss}</b><br>${step === STEPS ? outcome(path) : ""}`;
  }

  function show(step) {
    part("step").value = step;
    update();
    return step < STEPS;
  }

  function startAt(...weights) {
    start = weights.map((weight) => clamp(weight, 0.15 - EDGE, EDGE - 0.15));
    update();
  }

  const begin = () => show(part("step").value % STEPS);
  const stop = player(part("play"), 140, begin, () => show(part("step").valueAsNumber + 1));
  steer(part("terrain"), (x, y) => startAt(x, -y), (dx, dy) => startAt(start[0] + dx / 5, start[1] - dy / 5));
  part("step").oninput = stop;
  el.oninput = update;
  update();
  return stop;
}

export default { render };
