// What the explorables share. Each is a module with anywidget's shape: `render({ model, el })`.

export const range = (count) => Array.from({ length: count }, (_, index) => index);
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const clamp = (number, low, high) => Math.min(Math.max(number, low), high);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const fixed = (number, digits) => (+number.toFixed(digits)).toFixed(digits).replace("-", "−");
export const brief = (number) => String(+number.toFixed(2)).replace("-", "−");

export function softmax(scores) {
  const most = Math.max(...scores);
  const raised = scores.map((score) => Math.exp(score - most));
  const total = sum(raised);
  return raised.map((number) => number / total);
}

export const options = (names) => names.map((name) => `<option>${name}</option>`).join("");

// Fill `el` with a card, and return a function that finds a part of it by class or by name.
export function card(el, { title, question, answer }, body) {
  const task = `<div class="ex-question"><b>Find out:</b> ${question}
    <details><summary>Answer</summary>${answer}</details></div>`;
  el.innerHTML = `
    <div class="explorable" role="group" aria-label="${title}">
      <div class="ex-title">${title}</div>
      ${question ? task : ""}
      ${body}
    </div>`;
  // A notebook would take plain keys as its own commands. It still gets Shift+Enter and the like.
  el.firstElementChild.onkeydown = (event) => {
    const forNotebook = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
    if (!forNotebook) event.stopPropagation();
  };
  return (name) => el.querySelector(`.ex-${name}, [name="${name}"]`);
}

// Call `point(x, y)`, in the picture's own units, under a mouse or finger, and `nudge(dx, dy)` on
// an arrow key.
export function steer(svg, point, nudge) {
  const follow = ({ clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
    point(x, y);
  };
  svg.classList.add("ex-steered");
  svg.setAttribute("tabindex", 0);
  svg.setAttribute("role", "application");
  svg.onpointerdown = (event) => {
    if (event.button !== 0) return;
    svg.setPointerCapture(event.pointerId);
    follow(event);
  };
  svg.onpointermove = (event) => {
    if (svg.hasPointerCapture(event.pointerId)) follow(event);
  };
  svg.onkeydown = (event) => {
    const steps = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    if (!(event.key in steps) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    nudge(...steps[event.key]);
  };
}

// Make a button run `begin()`, then `advance()` again and again until that returns false.
// Returns the function that stops it.
export function player(button, milliseconds, begin, advance) {
  let timer = null;
  const stop = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  };
  button.onclick = () => {
    if (timer) return stop();
    button.textContent = "Pause";
    begin();
    timer = setInterval(() => advance() || stop(), milliseconds);
  };
  return stop;
}
