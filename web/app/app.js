// Joins the buttons to the stage, and starts the built-in model.

import { Model } from "./model.js";
import { useBuiltIn } from "./own-model.js";
import { $, onFile, say } from "./page.js";
import { stage, toggleCamera, usePhoto } from "./stage.js";
import { settleVersion, store } from "./updates.js";

async function download(name) {
  const response = await fetch(name, { cache: "no-cache" }).catch(() => null);
  const blob = response?.ok && (await response.blob().catch(() => null));
  if (!blob) throw new Error(`${name} could not be loaded. Check the connection, and reload.`);
  return new File([blob], name);
}

$("clear").onclick = () => stage();
$("live").onclick = toggleCamera;
onFile("take", usePhoto);
onFile("pick", usePhoto);
$("stage").ondragover = (event) => event.preventDefault();
$("stage").ondrop = (event) => {
  event.preventDefault();
  if (event.dataTransfer.files.length) usePhoto(event.dataTransfer.files[0]);
};

try {
  const numbers = document.querySelector("meta[name=numbers]").content; // "own", "borrowed" or ""
  const extras = numbers ? { numbersFile: download("numbers.tflite"), readerVotes: numbers === "own" } : {};
  const [model, labels] = await Promise.all([
    Model.open("model.tflite", download("model.tflite"), extras),
    download("labels.txt"),
    settleVersion(),
  ]);
  await model.readLabels(labels);
  useBuiltIn(model);
  store().catch(console.warn);
} catch (error) {
  say("No model", "note");
  say(error.message);
}
