// Where pictures come from, besides the pad: files and the camera.

const MOST_PIXELS = 120e6;
const BAND_PIXELS = 8e6; // phones refuse a canvas of more than about 16 million pixels

// A bitmap's pixels, as they are: no scaling, so that the model gets what it gets in Python.
export function pixelsOf(source, width = source.width, height = source.height) {
  const rows = Math.min(height, Math.floor(BAND_PIXELS / width));
  const pen = new OffscreenCanvas(width, rows).getContext("2d", { willReadFrequently: true });
  const data = new Uint8ClampedArray(4 * width * height);
  for (let top = 0; top < height; top += rows) {
    pen.clearRect(0, 0, width, rows);
    pen.drawImage(source, 0, -top);
    data.set(pen.getImageData(0, 0, width, Math.min(rows, height - top)).data, 4 * width * top);
  }
  return { data, width, height };
}

export async function openPhoto(file) {
  // Colour profiles are ignored, as they are in training. EXIF rotation is applied.
  const bitmap = await createImageBitmap(file, { colorSpaceConversion: "none" }).catch(() => {
    throw new Error(`${file.name} is not a picture that this browser can open. Try a JPEG or PNG.`);
  });
  if (bitmap.width * bitmap.height <= MOST_PIXELS) return bitmap;
  bitmap.close();
  throw new Error(`${file.name} has over ${MOST_PIXELS / 1e6} million pixels. Try a smaller copy.`);
}

export async function openCamera() {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers allow the live camera only on an HTTPS site. Take a photo instead.");
  }
  return navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment" } }).catch((e) => {
    throw new Error(
      e.name === "NotAllowedError"
        ? "The camera is not allowed here. Allow it in the browser's settings, or take a photo."
        : "No camera could be opened. Pick a file instead.",
    );
  });
}
