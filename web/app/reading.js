// Reads all the numbers in a grey picture, as export/reading.py does.

import { Tensor, loadAndCompile } from "./runtime/litert.js";
import * as numbers from "./numbers.js";
import { crop, resize } from "./pixels.js";
import { KNOWN, total } from "./scores.js";

const { ALPHABET, STRIP_HEIGHT, around, height } = numbers;
const WIDEST_DIGIT = 1.6;
const LOOSE = 0.95;
const DIGIT_MARGINS = [0.2, 0.03, -0.15];
const AGREED = 0.98;
const BUSY = 17;
const CALM = 4;
const DETAIL = 0.5;
const SPARSE = 0.05;
const DOUBT = 0.3;
const HESITANT = 0.9;
const SKIPPED = 0.7;
const HIDDEN_1 = 0.35;
const LIKE_A_1 = [1, 7];
const MARK_MARGIN = [0.05, 0.1];
const LEAST_CHANCE = 1e-4;
const OWN_WEIGHT = 0.55;
const NONE_WEIGHT = 0.7;
const THUMBNAIL = 48;
const SMALL_PRINT = 1 / 3;
const DAMAGED = "needs numbers.tflite, which is damaged. Export the app again.";
const NOTHING = Array(10).fill(0);

function agreed(...models) {
  const [one, other] = models.map((p) => [...p, Math.max(1 - total(p), 0)].map((share) => share + LEAST_CHANCE));
  const both = one.map((share, i) => share ** OWN_WEIGHT * other[i] ** (1 - OWN_WEIGHT));
  const none = NONE_WEIGHT * both.pop();
  return both.map((share) => share / (total(both) + none));
}

function mayBeADetail(found, picture) {
  const area = total(found.map(({ box }) => (box[2] - box[0]) * height(box)));
  if (total(found.map(({ text }) => text.length)) > 2 && area > SPARSE * picture.width * picture.height) return false;
  if (found.some(({ box }) => height(box) > DETAIL * picture.height)) return false;
  const { data } = resize(picture, 24, 24);
  const bend = (i, step) => Math.abs(data[i - step] - 2 * data[i] + data[i + step]);
  const inner = [...data.keys()].filter((i) => [i % 24, Math.floor(i / 24)].every((n) => n > 0 && n < 23));
  const shareOver = (least) => inner.filter((i) => bend(i, 1) + bend(i, 24) > least).length / inner.length;
  return shareOver(BUSY) > 0.4 && shareOver(CALM) > 0.7;
}

function mayBeOneMark({ data, width, height }) {
  if (Math.max(width, height) > THUMBNAIL && 2 * width >= height) return false;
  const counts = Array(256).fill(0);
  for (const shade of data) counts[shade]++;
  return 3 * Math.max(...counts) > width * height;
}

function cropAround(picture, box, margin) {
  const wider = box.map((edge, i) => edge + (i < 2 ? -1 : 1) * margin[i % 2]);
  return crop(picture, numbers.wholePixels(wider, picture));
}

function line(found) {
  const loose = ({ text, box }) => text.length === 1 || box[2] - box[0] > LOOSE * text.length * height(box);
  return found.map(({ text }) => text).join(found.every(loose) ? "" : " ");
}

// Without the columns that lie beyond the picture.
function visible(strip) {
  const columns = strip.length / STRIP_HEIGHT;
  const used = new Set();
  strip.forEach((value, i) => value >= 0 && used.add(i % columns));
  const data = Uint8ClampedArray.from(strip.filter((_, i) => used.has(i % columns)));
  return { data, width: used.size, height: STRIP_HEIGHT, channels: 1 };
}

export class PageReader {
  // `readDigit(picture)` is the bundle's own digit model.
  static async open(bytes, readDigit, readerVotes) {
    const model = await loadAndCompile(bytes, { accelerator: "wasm" }).catch(() => {
      throw new Error(DAMAGED);
    });
    return Object.assign(new PageReader(), { model, readDigit, readerVotes });
  }

  #run = async (signature, pixels, rows) => {
    const picture = new Tensor(pixels, [1, rows, pixels.length / rows, 1]);
    const outputs = await this.model.run(signature, { picture });
    const arrays = Object.entries(outputs).map(([name, tensor]) => [name, tensor.toTypedArray().slice()]);
    for (const tensor of [picture, ...Object.values(outputs)]) tensor.delete();
    return Object.fromEntries(arrays);
  };

  async #bestCrop(picture, box, likely) {
    const toSquare = Math.max(height(box) - (box[2] - box[0]), 0) / 2;
    let [most, best] = [-1, null];
    for (const share of DIGIT_MARGINS) {
      if (share < 0 && !(most < KNOWN && KNOWN < Math.max(...likely))) break;
      const own = await this.readDigit(cropAround(picture, box, [share * height(box) + toSquare, share * height(box)]));
      const chance = Math.max(...agreed(own.probabilities, likely));
      if (!best || chance > most) [most, best] = [chance, own];
      if (chance > AGREED) break;
    }
    return best;
  }

  async #secondOpinion(picture, marks, { text, confidence }) {
    const slots = /^\d+$/.test(text) ? text.padEnd(marks.length, "0") : text;
    if (confidence > HESITANT || marks.length < 2 || marks.length !== slots.replace(/\D/g, "").length) return {};
    const digits = [];
    let chance = 1;
    for (const mark of marks) {
      const margin = MARK_MARGIN.map((share) => share * height(mark));
      const { probabilities } = await this.readDigit(cropAround(picture, mark, margin));
      digits.push(probabilities.indexOf(Math.max(...probabilities)));
      chance *= Math.max(...probabilities);
    }
    return chance > confidence ? { text: slots.replace(/\d/g, () => digits.shift()), confidence: chance } : {};
  }

  async #readNumber(picture, marks) {
    const [box, strip] = [around(marks), numbers.cutStrip(picture, marks)];
    const reading = await this.#run(`read_${strip.length / STRIP_HEIGHT}`, strip, STRIP_HEIGHT);
    if (!reading.characters.every(Number.isFinite)) throw new Error(DAMAGED);
    const characters = [...reading.characters].filter(Boolean).map((place) => ALPHABET[place]);
    const text = characters.join("").replace(/^\D+|\D+$/g, "");
    const alone = [...reading.one_digit];
    const mayBeSeveral = marks.length > 1 && reading.confidence[0] <= HESITANT;
    if (text.length > 1 || mayBeSeveral || box[2] - box[0] > WIDEST_DIGIT * height(box)) {
      const probabilities = text.length === 1 ? alone : NOTHING;
      const skipped = mayBeSeveral && /^\d+$/.test(text) && text.length < marks.length;
      const confidence = reading.confidence[0] * (skipped ? SKIPPED : 1);
      const number = { text, confidence, box, probabilities, seen: visible(strip) };
      return this.readerVotes ? { ...number, ...(await this.#secondOpinion(picture, marks, number)) } : number;
    }
    const own = await this.#bestCrop(picture, box, alone);
    const chances = this.readerVotes
      ? agreed(own.probabilities, alone)
      : own.probabilities.map((share) => share * total(alone));
    const [known, digit, { seen }] = [total(chances), chances.indexOf(Math.max(...chances)), own];
    if (known < KNOWN) return { text: "", confidence: 1 - known, box, probabilities: chances, seen };
    const doubt = !LIKE_A_1.includes(digit) && alone[1] > HIDDEN_1 ? DOUBT : 1;
    const probabilities = chances.map((share) => share * doubt);
    return { text: String(digit), confidence: probabilities[digit], box, probabilities, seen };
  }

  async read(picture) {
    let read = [];
    for (const marks of await numbers.findNumbers(this.#run, picture)) {
      read.push({ marks, ...(await this.#readNumber(picture, marks)) });
    }
    if (!read.some((each) => each.text) && mayBeOneMark(picture)) {
      const marks = [[0, 0, picture.width, picture.height]];
      read = [{ marks, ...(await this.#readNumber(picture, marks)) }];
    }
    const least = SMALL_PRINT * Math.max(0, ...read.filter((each) => each.text).map((each) => height(each.box)));
    read = read.filter((each) => height(each.box) >= least);
    const found = read.filter((each) => each.text);
    const lines = numbers.inLines(found.map((each) => each.marks)).map((row) => row.map((i) => found[i]));
    const blank = { data: new Uint8Array(28 * 28), width: 28, height: 28, channels: 1 };
    return {
      whole: {
        label: lines.map(line).join("\n"),
        share: read.reduce((product, each) => product * each.confidence, mayBeADetail(found, picture) ? DOUBT : 1),
      },
      probabilities: found.length === 1 ? found[0].probabilities : NOTHING,
      seen: (lines[0]?.[0] ?? read[0])?.seen ?? blank,
      numbers: lines.flat().map(({ text, confidence, box }) => ({ text, confidence, box })),
      size: [picture.width, picture.height],
    };
  }
}
