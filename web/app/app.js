// The page: it joins the pad, photos and the camera to a model, and shows the answer.

import { BOX, Ink, paint } from "./ink.js";
import { Model } from "./model.js";
import { openCamera, openPhoto, pixelsOf } from "./sources.js";

const TOP = 3;
const $ = (id) => document.getElementById(id);
const say = (text, where = "message") => ($(where).textContent = text);
const percent = (share) => `${Math.round(100 * share)}%`;

let model, labels;
let camera = null;
let subject = 0; // counts what has been on the stage, so that a late answer is dropped
const sheet = new OffscreenCanvas(BOX, BOX);
const sheetPen = sheet.getContext("2d", { willReadFrequently: true });
const ink = new Ink($("pad"), (ended) => {
  if (ended) return busy || speak(); // lifting the pen adds no ink, so the last run stands
  if (ink.strokes.flat().length === 1) restage();
  update();
});

function showSeen({ data, width, height, channels }) {
  const image = new ImageData(width, height);
  for (let i = 0; i < image.data.length; i++) {
    const [pixel, c] = [i >> 2, i & 3];
    image.data[i] = c === 3 ? 255 : data[channels === 1 ? pixel : 3 * pixel + c];
  }
  Object.assign($("seen"), { width, height }).getContext("2d").putImageData(image, 0, 0);
  $("seen").classList.toggle("coarse", width < 64);
}

// A screen reader hears of a new label, not of every new percentage.
let spoken;
function speak() {
  const [label, note] = [$("answer").textContent, $("note").textContent];
  if (spoken !== (label || note)) say(label ? `${label}, ${note}` : note, "spoken");
  spoken = label || note;
}

function show(result) {
  const ranked = (result?.probabilities.some(Boolean) ? result.probabilities : [])
    .map((share, index) => ({ share, label: labels[index] }))
    .sort((a, b) => b.share - a.share);
  const [best] = ranked;
  const idle = model?.colour ? "Take or pick a photo" : "Draw, or use a photo";
  const note = best ? `probability ${percent(best.share)}` : result ? "No digit found" : idle;
  $("result").classList.toggle("empty", !result);
  $("answer").classList.toggle("long", best?.label.length > 3);
  say(best?.label ?? "", "answer");
  say(note, "note");
  if (!ink.drawing) speak();
  if (result) showSeen(result.seen);
  [...$("bars").children].forEach((row, place) => {
    const { label = "", share = 0 } = ranked[place] ?? {};
    row.hidden = place >= (labels?.length ?? TOP);
    row.ariaHidden = String(!best);
    row.firstElementChild.textContent = label;
    row.lastElementChild.textContent = best ? percent(share) : "";
    row.style.setProperty("--share", share);
  });
}

function currentPixels() {
  const video = $("video");
  if (camera) return video.videoWidth ? pixelsOf(video, video.videoWidth, video.videoHeight) : null;
  if (ink.picture) return pixelsOf(ink.picture);
  if (!ink.strokes.length) return null;
  paint(sheet, ink.strokes);
  return sheetPen.getImageData(0, 0, BOX, BOX);
}

// Classify what is on the stage. Changes that come meanwhile make one more run, not a queue.
let [busy, stale] = [false, false];
async function update() {
  stale = true;
  if (busy || !model) return;
  busy = true;
  $("result").ariaBusy = "true";
  while (stale) {
    stale = false;
    const asked = subject;
    try {
      const pixels = currentPixels();
      const settings = Object.fromEntries(new FormData($("settings")));
      const result = pixels && (await model.classify(pixels, settings));
      if (asked === subject) show(result);
    } catch (error) {
      show(null);
      say(error.message);
    }
  }
  busy = false;
  $("result").ariaBusy = "false";
}

function setCamera(stream) {
  for (const track of camera?.getTracks() ?? []) track.stop();
  $("video").srcObject = camera = stream;
  $("video").hidden = !stream;
  $("live").ariaPressed = String(Boolean(stream));
}

// Something new is on the stage: a first stroke, a photo, or nothing.
function restage() {
  const { strokes, picture } = ink;
  subject++;
  setCamera(null);
  say("");
  $("stage").classList.toggle("blank", !strokes.length && !picture);
  // A finger on a photo scrolls the page, unless the model is one to draw for.
  $("stage").classList.toggle("locked", Boolean(picture && model?.colour));
  show(null);
}

function stage(picture = null) {
  ink.picture?.close();
  ink.show([], picture);
  restage();
}

async function usePhoto(file) {
  stage();
  const asked = subject;
  say("Reading the photo …", "note");
  try {
    const picture = await openPhoto(file);
    if (asked !== subject) return;
    stage(picture);
    say("Reading the photo …", "note");
    update();
  } catch (error) {
    show(null);
    say(error.message);
  }
}

async function toggleCamera() {
  const wasOn = camera;
  stage();
  if (wasOn) return;
  const asked = subject;
  try {
    const stream = await openCamera();
    if (asked !== subject) return stream.getTracks().forEach((track) => track.stop());
    setCamera(stream);
    while (camera === stream) {
      await update();
      await new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve), 100));
    }
  } catch (error) {
    say(error.message);
  }
}

async function readLabels(file, opened) {
  const text = (await file.text()).replace(/[\r\n]+$/, "");
  const lines = text ? text.split(/\r\n?|\n/) : [];
  if (lines.length === opened.classes) return lines;
  throw new Error(
    `${file.name ?? "labels.txt"} has ${lines.length} lines, but ${opened.name} has ` +
      `${opened.classes} classes. It needs one label a line, in the model's order.`,
  );
}

// The model in use stays, unless the new one and its labels are both good.
let choice = 0;
async function useModel(name, modelFile, labelsFile) {
  const asked = ++choice;
  const opened = await Model.open(name, modelFile);
  let names = Array.from({ length: opened.classes }, (_, index) => String(index));
  try {
    if (labelsFile) names = await readLabels(await labelsFile, opened);
  } catch (error) {
    opened.close();
    throw error;
  }
  if (asked !== choice) return opened.close();
  model?.close();
  [model, labels] = [opened, names];
  subject++;
  $("adjustments").disabled = model.framed;
  $("range").disabled = model.takesBytes;
  say(model.colour ? "Your photo goes here" : model.framed ? "Draw a digit" : "Draw here", "hint");
  for (const button of $("tools").children) button.disabled = false;
  show(null);
  update();
  return true;
}

async function useOwnModel() {
  const [[file], [labelsFile]] = [$("model-file").files, $("labels-file").files];
  const report = (text, failed = false) => {
    $("own-message").classList.toggle("failed", failed);
    say(text, "own-message");
  };
  if (!file) return report("Now choose the model.");
  report(`Opening ${file.name} …`);
  try {
    if (!(await useModel(file.name, file, labelsFile))) return;
    say(file.name, "title");
    report(`Using ${file.name}.${labelsFile ? "" : " Choose its labels to see names for numbers."}`);
  } catch (error) {
    report(error.message, true);
  }
}

async function download(name) {
  const response = await fetch(name, { cache: "no-cache" }).catch(() => null);
  if (!response?.ok) throw new Error(`${name} could not be loaded. Check the connection, and reload.`);
  return response.blob();
}

$("clear").onclick = () => stage();
$("live").onclick = toggleCamera;
for (const name of ["take", "pick"]) {
  $(name).onclick = () => $(`${name}-file`).click();
  $(`${name}-file`).onchange = ({ target }) => {
    if (target.files.length) usePhoto(target.files[0]);
    target.value = "";
  };
}
$("stage").ondragover = (event) => event.preventDefault();
$("stage").ondrop = (event) => {
  event.preventDefault();
  if (event.dataTransfer.files.length) usePhoto(event.dataTransfer.files[0]);
};
$("model-file").onchange = $("labels-file").onchange = useOwnModel;
$("settings").onchange = update;

try {
  await useModel("model.tflite", download("model.tflite"), download("labels.txt"));
  // Not inside a notebook, where each run has a new address and would leave a copy behind.
  if (window === window.top) navigator.serviceWorker?.register("offline.js").catch(console.warn);
} catch (error) {
  say("No model", "note");
  say(error.message);
}
