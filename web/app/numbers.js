// Finds the numbers in a picture and cuts each out as a strip, as export/numbers.py does.
// A box is [left, top, right, bottom], in the picture's pixels.

import { crop, fitInSquare, resize } from "./pixels.js";
import { total } from "./scores.js";

export const ALPHABET = "_0123456789., ";
export const STRIP_HEIGHT = 32;
const PAGE_SIDES = [96, 256, 640];
const LEAST_SCORE = 0.4;
const SMALL = 16;
const COARSEST = 3;
const LARGE = 50;
const LATE = 0.7;
const RIM = 0.25;
const AS_TALL = 0.85;
const LEVEL = 0.4;
const UNEVEN = 2.2;
const LONGEST_GAP = 1.2;
const SLOPE_ERRORS = [0, -0.03, 0.03, -0.06, 0.06];
const STRIP_WIDTHS = [64, 192, 512, 1536];
const WRITING_HEIGHT = 24;
const MARGIN = 14;

const { max, min, round } = Math;
const mean = (values) => total(values) / values.length;
export const height = (box) => box[3] - box[1];
export const around = (boxes) => [min, min, max, max].map((most, i) => most(...boxes.map((box) => box[i])));
const middle = (box) => [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];

export function wholePixels(box, { width, height }) {
  const [left, top] = [width, height].map((end, i) => min(max(round(box[i]), 0), end - 1));
  return [left, top, max(min(round(box[2]), width), left + 1), max(min(round(box[3]), height), top + 1)];
}

// A window at a new size, as a function of x and y that gives -1 beyond the picture.
function cut(picture, window, width, tall) {
  const part = wholePixels(window, picture);
  const [x0, y0, x1, y1] = part.map((edge, i) => {
    const [start, end, size] = [window[i % 2], window[(i % 2) + 2], i % 2 ? tall : width];
    const place = round(((edge - start) * size) / (end - start));
    return i < 2 ? max(place, 0) : min(place, size);
  });
  const small = x1 > x0 && y1 > y0 && resize(crop(picture, part), x1 - x0, y1 - y0);
  return (x, y) => (x >= x0 && x < x1 && y >= y0 && y < y1 ? small.data[(y - y0) * small.width + x - x0] : -1);
}

function holds(box, other) {
  const [x, y] = middle(other);
  const rim = height(other) > AS_TALL * height(box) ? RIM * (box[2] - box[0]) : 0;
  return box[0] + rim < x && x < box[2] - rim && box[1] < y && y < box[3];
}

// The places of the boxes that follow one another from left to right, in rows from top to bottom.
function chain(boxes, longestGap, uneven) {
  const rows = [];
  for (const index of [...boxes.keys()].sort((a, b) => boxes[a][0] - boxes[b][0])) {
    const box = boxes[index];
    let [most, chosen] = [LEVEL, null];
    for (const row of rows) {
      const last = around(row.slice(-2).map((member) => boxes[member]));
      const [low, high] = [min, max].map((pick) => pick(height(box), height(last)));
      const shared = (min(box[3], last[3]) - max(box[1], last[1])) / low;
      const near = box[0] - last[2] < longestGap * high;
      if (shared > most && near && high < uneven * low) [most, chosen] = [shared, row];
    }
    if (chosen) chosen.push(index);
    else rows.push([index]);
  }
  const level = (row) => mean(row.map((index) => middle(boxes[index])[1]));
  return rows.sort((a, b) => level(a) - level(b));
}

// Each likely mark, with how far its score is above what it needs.
async function look(run, picture) {
  const seen = [];
  const longest = max(picture.width, picture.height);
  const size = [picture.width, picture.height, picture.width, picture.height];
  const sides = PAGE_SIDES.filter((side) => side <= max(2 * longest, PAGE_SIDES[0]));
  for (const side of sides) {
    const { boxes } = await run(`find_${side}`, fitInSquare(picture, side), side);
    const cells = [];
    for (let i = 0; i < boxes.length; i += 5) {
      const least = boxes[i + 4] - boxes[i + 2] > LARGE && side > sides[0] ? LATE : LEAST_SCORE;
      if (boxes[i] > least) cells.push([boxes[i] - least, ...boxes.subarray(i + 1, i + 5)]);
    }
    const large = cells.filter((cell) => cell[4] - cell[2] >= SMALL || side === sides.at(-1));
    for (const [lead, ...edges] of large) {
      const box = edges.map((edge, i) => min(max((edge * longest) / side - (longest - size[i]) / 2, 0), size[i]));
      seen.push({ lead, box });
    }
    if (seen.length && large.length === cells.length && COARSEST * side >= longest) break;
  }
  return seen.filter(({ box }) => box[2] > box[0] && height(box) > 2);
}

// `run(signature, pixels, rows)` gives the outputs of numbers.tflite.
export async function findNumbers(run, picture) {
  const marks = [];
  for (const { box } of (await look(run, picture)).sort((a, b) => b.lead - a.lead)) {
    if (!marks.some((mark) => holds(mark, box) || holds(box, mark))) marks.push(box);
  }
  return chain(marks, LONGEST_GAP, UNEVEN).map((row) => row.map((i) => marks[i]));
}

function slopeOf(numbers, damping) {
  let [rise, run] = [0, 0];
  for (const marks of numbers) {
    const middles = marks.map(middle);
    const centre = mean(middles.map(([x]) => x));
    rise += total(middles.map(([x, y]) => (x - centre) * y));
    run += total(middles.map(([x]) => (x - centre) ** 2));
  }
  return rise / (run + damping * mean(numbers.flat().map(height)) ** 2);
}

function levelled(box, slope, origin) {
  const drop = slope * (middle(box)[0] - origin);
  return [box[0], box[1] - drop, box[2], box[3] - drop];
}

export function inLines(numbers) {
  const [slope, boxes] = [slopeOf(numbers, 1), numbers.map(around)];
  const lines = (more) => chain(boxes.map((box) => levelled(box, slope + more, 0)), Infinity, Infinity);
  return SLOPE_ERRORS.map(lines).reduce((fewest, rows) => (rows.length < fewest.length ? rows : fewest));
}

export function cutStrip(picture, marks) {
  const [slope, [centre]] = [slopeOf([marks], 4), middle(around(marks))];
  const level = around(marks.map((mark) => levelled(mark, slope, centre)));
  const [pixel, [, y]] = [height(level) / WRITING_HEIGHT, middle(level)];
  const [left, right] = [level[0] - MARGIN * pixel, level[2] + MARGIN * pixel];
  const width = min(round((right - left) / pixel), STRIP_WIDTHS.at(-1));
  const drop = (_, column) => round(((slope * (right - left)) / pixel) * ((column + 0.5) / width - 0.5));
  const drops = Array.from({ length: width }, drop);
  const extra = max(...drops.map(Math.abs));
  const reach = (STRIP_HEIGHT / 2 + extra) * pixel;
  const window = [left, y - reach, right, y + reach];
  const sloping = cut(picture, window, width, STRIP_HEIGHT + 2 * extra);
  const columns = STRIP_WIDTHS.find((size) => size >= width);
  return Float32Array.from({ length: STRIP_HEIGHT * columns }, (_, i) => {
    const column = i % columns;
    return column < width ? sloping(column, Math.floor(i / columns) + extra + drops[column]) : -1;
  });
}
