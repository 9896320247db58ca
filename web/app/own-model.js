// The form for a visitor's own model. The model in use stays until the new one has good labels.

import { Model } from "./model.js";
import { $, onFile, say } from "./page.js";
import { update, useModel } from "./stage.js";

const TITLE = $("title").textContent;
let builtIn;
let own = null; // the visitor's model that is in use
let waiting = null; // one that is open, and has no labels yet
let earlyLabels = null; // a file chosen before its model
let steps = Promise.resolve();

function report(text, failed = false) {
  $("own-message").classList.toggle("failed", failed);
  say(text, "own-message");
  $("no-labels").hidden = !waiting;
  $("built-in").hidden = !own || !builtIn;
}

// One at a time, in the order in which they were asked for.
const step = (action) => (file) => {
  steps = steps.then(() => action(file)).catch((error) => report(error.message, true));
};

function takeOver(model) {
  if (model !== own) $("settings").reset();
  for (const other of [own, waiting]) if (other !== model) other?.close();
  [own, waiting, earlyLabels] = [model, null, null];
  $("settings").hidden = !own || own.framed;
  $("range").disabled = Boolean(own?.takesBytes);
  say(own?.name ?? TITLE, "title");
  useModel(own ?? builtIn);
  report(own ? `Using ${own.name}.` : "");
}

async function chooseLabels(file) {
  const model = waiting ?? own;
  // Labels that do not fit the model in use may be meant for the next one.
  earlyLabels = waiting ? null : file;
  if (!model) return report("Now choose the model.");
  await model.readLabels(file);
  takeOver(model);
}

async function chooseModel(file) {
  waiting?.close();
  waiting = null;
  report(`Opening ${file.name} …`);
  waiting = await Model.open(file.name, file, { foreign: true, numbersFile: builtIn?.numbersFile });
  if (earlyLabels) return chooseLabels(earlyLabels);
  report(`${file.name} has ${waiting.labels.length} classes. Choose its labels.`);
}

export function useBuiltIn(model) {
  builtIn = model;
  if (own) $("built-in").hidden = false;
  else useModel(model);
}

onFile("model", step(chooseModel));
onFile("labels", step(chooseLabels));
$("no-labels").onclick = step(() => waiting && takeOver(waiting));
$("built-in").onclick = step(() => takeOver(null));
$("settings").onchange = update;
