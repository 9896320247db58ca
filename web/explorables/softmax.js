// Scores, to probabilities, to the loss.
import { card, clamp, fixed, options, percent, range, softmax, sum } from "./common.js";

const WORDS = {
  title: "From scores to probabilities to loss",
  question: "What happens to the probabilities if you add 1 to every score? And if you double them?",
  answer:
    "Adding changes nothing: only the differences between the scores count. Doubling keeps the same winner, and makes the model more sure of it. So the loss falls if the winner is the true class, and usually rises if it is not.",
};
const CLASSES = [7, 1, 4, 9];
const START = [1.5, 0.5, -1, 0];
const LIMIT = 6;
const TOP = 5; // of the loss axis

const fits = (scores) => scores.every((score) => Math.abs(score) <= LIMIT);
const chartX = (probability) => 34 + 256 * probability;
const chartY = (loss) => 128 - (116 * Math.min(loss, TOP)) / TOP;

function chart(probability, loss) {
  const curve = range(51).map((i) => `${chartX(Math.exp((-i * TOP) / 50))},${chartY((i * TOP) / 50)}`);
  const [x, y] = [chartX(probability), chartY(loss)];
  return `
    ${range(TOP + 1).map((n) => `<path class="ex-rule" d="M34 ${chartY(n)}H290"/><text x="24" y="${chartY(n) + 4}">${n}</text>`).join("")}
    ${[0, 0.5, 1].map((p) => `<text x="${chartX(p)}" y="145">${percent(p)}</text>`).join("")}
    <text x="162" y="162">probability of the true class</text>
    <text transform="translate(10 70) rotate(-90)">loss</text>
    <polyline class="ex-curve" points="${curve.join(" ")}"/>
    <path class="ex-guide" d="M${x} 128V${y}H34"/><circle class="ex-point" cx="${x}" cy="${y}" r="6"/>`;
}

function render({ el }) {
  const row = (name) => `
    <div class="ex-row">
      <b>${name}</b>
      <input type="range" min="${-LIMIT}" max="${LIMIT}" step="0.1" aria-label="Score of the class ${name}">
      <span class="ex-score"></span><span class="ex-raised"></span><i class="ex-bar"></i><span class="ex-share"></span>
    </div>`;
  const part = card(
    el,
    WORDS,
    `<div class="ex-controls">
      <label>True class <select name="truth">${options(CLASSES)}</select></label>
      <button type="button" name="add">Add 1 to all</button>
      <button type="button" name="double">Double all</button>
      <button type="button" name="reset">Reset</button>
    </div>
    <div class="ex-table">
      <div class="ex-head"><span>Class and score</span><span>exp</span><span>Probability</span></div>
      ${CLASSES.map(row).join("")}
      <div class="ex-head ex-foot"><span>sum</span><span class="ex-total"></span><span>100%</span></div>
    </div>
    <div class="ex-halves">
      <div>
        <div class="ex-result" aria-live="polite"></div>
        <div class="ex-note">The loss says how wrong the model is. It is near 0 when the true class gets nearly 100%, and it grows as that probability shrinks.</div>
      </div>
      <svg class="ex-chart" viewBox="0 0 310 168" role="img" aria-label="The loss falls steeply, then slowly, to 0 as the probability of the true class goes from 0 to 100%."></svg>
    </div>`,
  );
  const rows = [...el.querySelectorAll(".ex-row")];
  const sliders = rows.map((one) => one.querySelector("input"));
  const read = () => sliders.map((slider) => slider.valueAsNumber);
  const changes = { add: (score) => score + 1, double: (score) => score * 2 };

  function update() {
    const scores = read();
    const shares = softmax(scores);
    const raised = scores.map(Math.exp);
    const total = sum(raised);
    const truth = part("truth").selectedIndex;
    const digits = clamp(2 - Math.floor(Math.log10(total)), 2, 4); // enough to check the sum by
    rows.forEach((one, i) => {
      one.classList.toggle("ex-best", i === truth);
      one.style.setProperty("--share", `${100 * shares[i]}%`);
      one.querySelector(".ex-score").textContent = fixed(scores[i], 1);
      one.querySelector(".ex-raised").textContent = fixed(raised[i], digits);
      one.querySelector(".ex-share").textContent = percent(shares[i]);
    });
    const loss = -Math.log(shares[truth]);
    const share = shares[truth].toPrecision(3);
    part("total").textContent = fixed(total, digits);
    part("result").innerHTML =
      `The true class, ${CLASSES[truth]}, gets<br>${fixed(raised[truth], digits)} ÷ ${fixed(total, digits)} = ${share}<br>` +
      `Loss: −log(${share}) = <b>${fixed(loss, 2)}</b>`;
    part("chart").innerHTML = chart(shares[truth], loss);
    // Not `disabled`, which would drop the keyboard's focus, and so hand its keys to the notebook.
    for (const [name, change] of Object.entries(changes)) part(name).ariaDisabled = !fits(scores.map(change));
  }

  function set(scores) {
    if (!fits(scores)) return; // a score that stopped at the end of its slider would spoil the experiment
    sliders.forEach((slider, i) => (slider.value = scores[i]));
    update();
  }

  for (const [name, change] of Object.entries(changes)) part(name).onclick = () => set(read().map(change));
  part("reset").onclick = () => set(START);
  el.oninput = update;
  set(START);
}

export default { render };
