// The card that shows a model's answer.

import { outline } from "./ink.js";
import { $, say } from "./page.js";
import { KNOWN, total } from "./scores.js";

const SURE = 0.6; // the least share of their sum for a photo's best class
const SURE_OF_DIGITS = 0.5; // the least probability that every digit is right
const SHORT_LABEL = 12; // letters that fit beside a bar
const LINE = 28; // and above one
const percent = (share) => `${Math.round(100 * share)}%`;

// As `Classifier` decides in export/classifier.py.
function verdict(result, ranked, digits) {
  const sum = total(result.probabilities);
  const { label, share } = result.numbers?.length ? result.whole : ranked[0];
  if (!result.numbers?.length && sum < KNOWN) {
    if (digits) return { withheld: "No digit found", note: "it reads only numbers" };
    return { withheld: "None of these", note: "not like its training photos" };
  }
  if (share < (digits ? SURE_OF_DIGITS : SURE * sum)) {
    return { withheld: "Not sure", note: `best guess: ${label.replaceAll("\n", " / ")}` };
  }
  return { answer: label, note: `probability ${percent(share)}` };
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
  box.classList.toggle("lines", label.includes("\n"));
  const long = label.length > 3 || label.includes("\n");
  box.style.fontSize = long ? "36px" : "";
  for (const size of long ? [30, 24, 20, 16, 13] : []) {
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
  const classes = (result?.probabilities ?? [])
    .map((share, index) => ({ share, label: model.labels[index] }))
    .sort((a, b) => b.share - a.share);
  // More than one digit has no probabilities by class, so the bars show the first numbers.
  const numbers = (result?.numbers ?? []).map((each) => ({ share: each.confidence, label: each.text }));
  const ranked = numbers.length && !classes[0].share ? numbers : classes;
  const idle = model?.colour ? "Take or pick a photo" : "Draw, or use a photo";
  const { answer = "", withheld = "", note = idle } = result ? verdict(result, ranked, model.framed) : {};
  $("result").classList.toggle("empty", !result);
  showAnswer(answer);
  say(withheld, "withheld");
  say(note, "note");
  if (result) showSeen(result.seen);
  outline($("boxes"), result?.numbers, result?.size);
  [...$("bars").children].forEach((row, place) => {
    const any = ranked[0]?.share > 0 && place < ranked.length;
    const { label = "", share = 0 } = any ? ranked[place] : {};
    row.ariaHidden = String(!any);
    row.classList.toggle("chosen", Boolean(answer) && (place === 0 || ranked === numbers));
    write(row.firstElementChild, label);
    row.lastElementChild.textContent = any ? percent(share) : "";
    row.style.setProperty("--share", share);
  });
}
