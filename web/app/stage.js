// The stage holds a drawing, a photo or the live camera, and has the model read it.

import { BOX, Ink, paint } from "./ink.js";
import { $, say, sleep } from "./page.js";
import { showClasses, showResult, speak } from "./result.js";
import { openCamera, openPhoto, pixelsOf } from "./sources.js";

const FRAME = 50; // ms at least between camera frames: faster only drains the battery

let model;
let camera = null;
let subject = 0; // counts what has been on the stage, so that a late answer is dropped
const sheet = new OffscreenCanvas(BOX, BOX);
const sheetPen = sheet.getContext("2d", { willReadFrequently: true });
const ink = new Ink($("pad"), (ended) => {
  if (ended) return busy || speak(); // lifting the pen adds no ink, so the last run stands
  if (ink.strokes.flat().length === 1) restage();
  update();
});

function show(result) {
  showResult(model, result);
  if (!ink.drawing) speak();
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
export async function update() {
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
      if (asked === subject && result) show(result);
    } catch (error) {
      if (asked === subject) fail(error);
    }
  }
  busy = false;
  $("result").ariaBusy = "false";
}

function fail(error) {
  show(null);
  say(error.message);
}

function setCamera(stream) {
  for (const track of camera?.getTracks() ?? []) track.stop();
  $("video").srcObject = camera = stream;
  $("video").hidden = !stream;
  $("live").ariaPressed = String(Boolean(stream));
}

// Something new is on the stage: a first stroke, a photo, or nothing.
function restage() {
  subject++;
  setCamera(null);
  $("stage").classList.toggle("blank", !ink.strokes.length && !ink.picture);
  if (!model) return; // the page goes on saying why there is none
  say("");
  show(null);
}

export function stage(picture = null) {
  ink.picture?.close();
  ink.show([], picture);
  restage();
}

export async function usePhoto(file) {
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
    if (asked === subject) fail(error);
  }
}

export async function toggleCamera() {
  const wasOn = camera;
  stage();
  if (wasOn) return;
  const asked = subject;
  try {
    const stream = await openCamera();
    if (asked !== subject) return stream.getTracks().forEach((track) => track.stop());
    setCamera(stream);
    while (camera === stream && stream.active) {
      await Promise.all([update(), sleep(FRAME)]);
      if (document.hidden) await new Promise(requestAnimationFrame); // until it is seen again
    }
    if (camera !== stream) return;
    stage();
    say("The camera has stopped. Press Live camera to start it again.");
  } catch (error) {
    say(error.message);
  }
}

export function useModel(chosen) {
  model = chosen;
  ink.locked = model.colour;
  $("stage").classList.toggle("photos", model.colour);
  if (model.colour && ink.strokes.length) stage();
  subject++;
  say("");
  const draw = model.readsNumbers ? "Write a number" : model.framed ? "Draw a digit" : "Draw here";
  say(model.colour ? "Your photo goes here" : draw, "hint");
  for (const button of $("tools").children) button.disabled = false;
  showClasses(model.labels);
  show(null);
  update();
}
