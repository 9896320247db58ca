// The card that shows a model's answer.

import { $, say } from "./page.js";

// What a photo model's probabilities lack of 1 is the probability of "none of these".
const KNOWN = 0.5; // the least that they must add up to
const SURE = 0.6; // the least share of that sum for the best class
const SHORT_LABEL = 12; // letters that fit beside a bar
const LINE = 28; // and above one
const percent = (share) => `${Math.round(100 * share)}%`;

// As `Classifier` decides in export/classifier.py.
function verdict(ranked, digits) {
  const [best] = ranked;
  const sum = ranked.reduce((total, { share }) => total + share, 0);
  if (digits && !sum) return { note: "No digit found" };
  if (!digits && sum < KNOWN) return { withheld: "None of these", note: "unlike what it knows" };
  if (!digits && best.share < SURE * sum) {
    return { withheld: "Not sure", note: `best guess: ${best.label}` };
  }
  return { answer: best.label, note: `probability ${percent(best.share)}` };
}

function showSeen({ data, width, height, channels }) {
  const image = new ImageData(width, height);
  for (let i = 0; i < image.data.length; i++) {
    const [pixel, c] = [i >> 2, i & 3];
    image.data[i] = c === 3 ? 255 : data[channels === 1 ? pixel : 3 * pixel + c];
  }
  Object.assign($("seen"), { width, height }).getContext("2d").putImageData(image, 0, 0);
  $("seen").classList.toggle("coarse", width < 64);
}

// A folder's name may have underscores for spaces, and a line can break there.
function write(element, label) {
  const words = label.match(/[^_]+_*|_+/g) ?? [];
  element.replaceChildren(...words.flatMap((word) => [document.createElement("wbr"), word]).slice(1));
}

// In the largest type at which all of it fits.
function showAnswer(label) {
  const box = $("answer");
  if (box.textContent === label) return;
  write(box, label);
  box.style.fontSize = label.length > 3 ? "36px" : "";
  for (const size of label.length > 3 ? [30, 24, 20, 16, 13] : []) {
    if (box.scrollHeight > box.clientHeight) box.style.fontSize = `${size}px`;
  }
}

// A screen reader hears of a new label, not of every new percentage.
let spoken;
export function speak() {
  const [heading, note] = [$("answer").textContent || $("withheld").textContent, $("note").textContent];
  if (spoken !== (heading || note)) say(heading ? `${heading}, ${note}` : note, "spoken");
  spoken = heading || note;
}

// The layout follows the model and not its answer, so that nothing moves under a finger.
export function showClasses(labels) {
  const longest = labels.reduce((most, { length }) => Math.max(most, length), 0);
  $("bars").classList.toggle("wordy", longest > SHORT_LABEL);
  $("bars").style.setProperty("--lines", Math.ceil(longest / LINE));
  [...$("bars").children].forEach((row, place) => (row.hidden = place >= labels.length));
  say(`It knows ${labels.length} classes`, "known");
  const item = (textContent) => Object.assign(document.createElement("li"), { textContent, dir: "auto" });
  $("classes").replaceChildren(...labels.map(item));
  $("known").parentElement.hidden = false;
}

// With no result, the card is emptied.
export function showResult(model, result) {
  const ranked = (result?.probabilities ?? [])
    .map((share, index) => ({ share, label: model.labels[index] }))
    .sort((a, b) => b.share - a.share);
  const idle = model?.colour ? "Take or pick a photo" : "Draw, or use a photo";
  const { answer = "", withheld = "", note = idle } = result ? verdict(ranked, model.framed) : {};
  const any = ranked[0]?.share > 0;
  $("result").classList.toggle("empty", !result);
  showAnswer(answer);
  say(withheld, "withheld");
  say(note, "note");
  if (result) showSeen(result.seen);
  [...$("bars").children].forEach((row, place) => {
    const { label = "", share = 0 } = (any && ranked[place]) || {};
    row.ariaHidden = String(!any);
    row.classList.toggle("chosen", Boolean(answer) && place === 0);
    write(row.firstElementChild, label);
    row.lastElementChild.textContent = any ? percent(share) : "";
    row.style.setProperty("--share", share);
  });
}
