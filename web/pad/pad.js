// The pad's browser half. widget.py puts ink.js in front of it.

const PIECE = 500_000; // bytes a message: Jupyter drops the connection at 10 MB
const LARGEST_FILE = 100e6;
const SEND_EVERY = 80; // ms, while a stroke grows
const PATIENCE = 400; // ms for which an answer may lag behind the drawing
const WAITING =
  "If a cell is running, the answer comes when it ends. If not, run this cell again.";

const LAYOUT = `
  <div class="pad-side">
    <canvas width="560" height="560"></canvas>
    <svg aria-hidden="true"></svg>
    <div class="pad-buttons">
      <button type="button" class="pad-clear">Clear</button>
      <button type="button" class="pad-upload">Upload a photo</button>
      <input type="file" accept="image/*,.heic,.heif" hidden>
    </div>
  </div>
  <div class="pad-side">
    <div class="pad-top">
      <div aria-live="polite" aria-atomic="true">
        <div class="pad-answer"></div><div class="pad-note"></div>
      </div>
      <figure><img alt="The picture that the model saw"><figcaption>What the model saw</figcaption></figure>
    </div>
    <div class="pad-bars"></div>
  </div>
  <div class="pad-waiting" role="status"></div>
  <div class="pad-error" role="alert"></div>`;

function render({ model, el }) {
  el.classList.add("course-pad");
  el.innerHTML = LAYOUT;
  const part = (selector) => el.querySelector(selector);
  const copy = (strokes) => structuredClone(strokes); // the model notices only a new array

  // Each change has a number, and Python says which one it has answered.
  let [asked, subject, late, timer] = [model.get("asked"), 0, false, null];
  const waiting = () => model.get("answered") < asked;

  function ask(newSubject) {
    asked = Math.max(asked, model.get("asked"), model.get("answered")) + 1;
    if (newSubject) subject = asked;
    watch();
    return asked;
  }

  function watch() {
    if (waiting()) timer ??= setTimeout(() => ((late = true), showReading()), PATIENCE);
    showReading();
  }

  function send(state, newSubject) {
    const changes = { ...state, asked: ask(newSubject) };
    for (const [name, value] of Object.entries(changes)) model.set(name, value);
    model.save_changes();
  }

  let lastSent = 0;
  const ink = new Ink(part("canvas"), (ended) => {
    if (!ended && performance.now() - lastSent < SEND_EVERY) return;
    lastSent = performance.now();
    send({ strokes: copy(ink.strokes) }, false);
  });

  async function showDrawing() {
    const photo = model.get("photo");
    const picture = photo ? Object.assign(new Image(), { src: photo }) : null;
    await picture?.decode();
    if (ink.drawing || photo !== model.get("photo")) return;
    const strokes = copy(model.get("strokes"));
    ink.show(strokes, strokes.length ? null : picture);
  }

  function showReading() {
    const stale = late || model.get("answered") < subject;
    const reading = stale ? {} : model.get("reading");
    const { probabilities = [], seen, withheld, error = "" } = reading;
    const labels = model.get("labels");
    const most = Math.max(0, ...probabilities);
    const best = most > 0 ? probabilities.indexOf(most) : -1;
    const percent = (share) => `${Math.round(100 * share)}%`;
    const answer = seen && !withheld ? reading.best : "";
    const doubt = withheld && withheld[0].toUpperCase() + withheld.slice(1);
    const guess = withheld === "not sure" ? `: perhaps ${reading.best.replaceAll("\n", " / ")}` : "";
    const idle = late ? "Waiting for Python …" : doubt ? doubt + guess : "Draw here";
    part(".pad-answer").textContent = answer;
    part(".pad-answer").classList.toggle("pad-long", answer.length > 2);
    part(".pad-note").textContent = answer ? `probability ${percent(reading.confidence)}` : idle;
    outline(part("svg"), reading.numbers, reading.size);
    part(".pad-waiting").textContent = late ? WAITING : "";
    part(".pad-error").textContent = error;
    part("figure").style.visibility = seen ? "visible" : "hidden";
    if (seen) part("img").src = seen;
    const rows = labels.map((label, index) => {
      const row = document.createElement("div");
      const share = percent(probabilities[index] ?? 0);
      row.innerHTML = "<span></span><i></i><span></span>";
      row.firstChild.textContent = label;
      row.lastChild.textContent = best >= 0 ? share : "";
      row.style.setProperty("--share", share);
      row.classList.toggle("pad-best", Boolean(answer) && index === best);
      return row;
    });
    part(".pad-bars").replaceChildren(...rows);
  }

  async function upload(file) {
    if (file.size > LARGEST_FILE) {
      part(".pad-error").textContent = `${file.name} is over ${LARGEST_FILE / 1e6} MB.`;
      return;
    }
    const number = ask(true);
    part(".pad-note").textContent = "Reading the photo …";
    const bytes = await file.arrayBuffer();
    for (let start = 0; start === 0 || start < bytes.byteLength; start += PIECE) {
      const last = start + PIECE >= bytes.byteLength;
      const piece = bytes.slice(start, start + PIECE);
      model.send({ name: file.name, start, last, number }, undefined, [piece]);
    }
  }

  part(".pad-clear").onclick = () => {
    ink.show([]);
    send({ strokes: [], photo: "" }, true);
  };
  part(".pad-upload").onclick = () => part("input").click();
  part("input").onchange = async ({ target }) => {
    if (target.files.length) await upload(target.files[0]);
    target.value = "";
  };
  model.on("change:strokes", showDrawing);
  model.on("change:photo", showDrawing);
  model.on("change:reading", showReading);
  model.on("change:answered", () => {
    clearTimeout(timer);
    // After a long wait, the first answers are to drawings that are long gone.
    [late, timer] = [late && waiting(), null];
    watch();
  });
  showDrawing();
  watch();
}

export default { render };
