// What Python does to a picture before a model sees it, rounded as Pillow rounds.
// A picture is { data, width, height, channels }. A browser's own resizing gives other pixels.

const luma = (data, i) => (data[i] * 19595 + data[i + 1] * 38470 + data[i + 2] * 7471 + 32768) >> 16;

// RGBA to RGB, or to grey: on white, or on black if what is visible is light (data/images.py).
export function flatten({ data, width, height }, channels) {
  let [light, visible, opaque] = [0, 0, true];
  for (let i = 3; opaque && i < data.length; i += 4) opaque = data[i] === 255;
  for (let i = 0; !opaque && i < data.length; i += 4) {
    light += Math.floor((luma(data, i) * data[i + 3]) / 255);
    visible += data[i + 3];
  }
  const background = light * 255 > 127 * visible ? 0 : 255;
  const out = new Uint8Array(width * height * channels);
  for (let i = 0, o = 0; i < data.length; i += 4) {
    const alpha = data[i + 3];
    for (let c = i; alpha < 255 && c < i + 3; c++) {
      data[c] = (data[c] * alpha + background * (255 - alpha)) / 255;
    }
    if (channels === 1) out[o++] = luma(data, i);
    else for (let c = i; c < i + 3; c++) out[o++] = data[c];
  }
  return { data: out, width, height, channels };
}

// Resize each row with a triangle filter, and swap rows with columns.
function resizeRows({ data, width, height, channels }, size) {
  const ONE = 1 << 22;
  const scale = width / size;
  const reach = Math.max(scale, 1);
  const out = new Uint8Array(size * height * channels);
  for (let x = 0, o = 0; x < size; x++) {
    const centre = (x + 0.5) * scale;
    const first = Math.max(Math.trunc(centre - reach + 0.5), 0);
    const length = Math.min(Math.trunc(centre + reach + 0.5), width) - first;
    const shares = Array.from({ length }, (_, k) =>
      Math.max(1 - Math.abs((first + k - centre + 0.5) / reach), 0),
    );
    const total = shares.reduce((a, b) => a + b);
    const weights = Int32Array.from(shares, (share) => (share / total) * ONE + 0.5);
    for (let y = 0; y < height; y++) {
      for (let c = 0; c < channels; c++) {
        let sum = ONE >> 1;
        let i = (y * width + first) * channels + c;
        for (let k = 0; k < length; k++, i += channels) sum += data[i] * weights[k];
        out[o++] = Math.min(sum >> 22, 255);
      }
    }
  }
  return { data: out, width: height, height: size, channels };
}

// Pillow's BILINEAR.
export const resize = (picture, width, height) => resizeRows(resizeRows(picture, width), height);

// As in export/numbers.py.
export function fitInSquare(picture, side) {
  const longest = Math.max(picture.width, picture.height);
  const fitted = (n) => Math.max(Math.trunc((n * side) / longest + 0.5), 1);
  const { data, width, height } = resize(picture, fitted(picture.width), fitted(picture.height));
  const [left, top] = [(side - width) >> 1, (side - height) >> 1];
  const square = new Float32Array(side * side).fill(-1);
  for (let y = 0; y < height; y++) {
    square.set(data.subarray(y * width, (y + 1) * width), (top + y) * side + left);
  }
  return square;
}

// Of a grey picture, with a box in whole pixels.
export function crop({ data, width }, [left, top, right, bottom]) {
  const [across, down] = [right - left, bottom - top];
  const out = new Uint8Array(across * down);
  for (let y = 0; y < down; y++) {
    const start = (top + y) * width + left;
    out.set(data.subarray(start, start + across), y * across);
  }
  return { data: out, width: across, height: down, channels: 1 };
}
