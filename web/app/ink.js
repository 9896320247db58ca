// Strokes from a mouse, pen, finger or keyboard. The app and the notebook's pad share this file.

export const BOX = 280; // points are in a square of this side, whatever the size on the screen
const PEN_WIDTH = 12;
const DOUBTFUL = 0.8; // a number with less confidence gets a dashed box
const KEY_STEP = 14;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// Paint black strokes on white, or a picture scaled to fit.
export function paint(canvas, strokes, picture = null) {
  const pen = canvas.getContext("2d");
  pen.setTransform(canvas.width / BOX, 0, 0, canvas.height / BOX, 0, 0);
  Object.assign(pen, { fillStyle: "#fff", strokeStyle: "#000", lineWidth: PEN_WIDTH });
  Object.assign(pen, { lineCap: "round", lineJoin: "round", imageSmoothingQuality: "high" });
  const scale = picture && BOX / Math.max(picture.width, picture.height);
  const [width, height] = picture ? [picture.width * scale, picture.height * scale] : [BOX, BOX];
  const place = [(BOX - width) / 2, (BOX - height) / 2, width, height];
  pen.clearRect(0, 0, BOX, BOX);
  pen.fillRect(...place);
  if (picture) pen.drawImage(picture, ...place);
  pen.beginPath();
  for (const stroke of strokes) {
    pen.moveTo(stroke[0][0] - 0.01, stroke[0][1]); // so that a tap leaves a dot
    for (const [x, y] of stroke) pen.lineTo(x, y);
  }
  pen.stroke();
}

// Box each number, in an SVG that lies over the pad. Both show a picture of that size whole and centred.
export function outline(svg, numbers = [], size = [BOX, BOX]) {
  const rectangles = numbers.map(({ box: [left, top, right, bottom], confidence }) => {
    const rectangle = document.createElementNS(svg.namespaceURI, "rect");
    const room = 0.08 * (bottom - top);
    const [width, height] = [right - left + 2 * room, bottom - top + 2 * room];
    const place = { x: left - room, y: top - room, width, height, rx: room };
    for (const [name, value] of Object.entries(place)) rectangle.setAttribute(name, value);
    rectangle.classList.toggle("doubtful", confidence < DOUBTFUL);
    return rectangle;
  });
  svg.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
  svg.replaceChildren(...rectangles);
}

export class Ink {
  #pointer = null;
  #cursor = [BOX / 2, BOX / 4];
  #keyboard = false;
  #penDown = false;
  #locked = false;
  strokes = [];
  picture = null;

  // Calls changed(false) while a stroke grows, and changed(true) when it ends.
  constructor(canvas, changed) {
    Object.assign(this, { canvas, changed });
    canvas.setAttribute("role", "application");
    canvas.setAttribute(
      "aria-label",
      "Drawing pad. Arrow keys move the pen, and Space puts it down or lifts it.",
    );
    canvas.onpointerdown = (event) => {
      // A second finger does not draw.
      if (!this.#takesInk || event.button !== 0 || this.#pointer !== null) return;
      this.#pointer = event.pointerId;
      this.#keyboard = false;
      canvas.setPointerCapture(event.pointerId);
      this.#begin(this.#place(event));
    };
    canvas.onpointermove = (event) => {
      if (event.pointerId === this.#pointer) this.#extend(this.#place(event));
    };
    // A move waits for the next frame, and a raw update comes before it. But inside an iframe,
    // Chromium gives a raw update the outer page's coordinates.
    if (window === top) canvas.onpointerrawupdate = canvas.onpointermove;
    // Or a fast stroke counts as a fling, and the next tap only stops that.
    const noFling = (event) => this.#pointer !== null && event.cancelable && event.preventDefault();
    canvas.addEventListener("touchmove", noFling, { passive: false });
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      if (event.pointerId !== this.#pointer) return;
      this.#pointer = null;
      this.#lift();
    };
    canvas.onkeydown = (event) => this.#press(event);
    canvas.onblur = () => {
      this.#keyboard = false;
      if (this.#pointer === null) this.#lift();
      this.#repaint();
    };
    this.show([]);
  }

  get drawing() {
    return this.#penDown;
  }

  set locked(locked) {
    this.#locked = locked;
    this.#refresh();
  }

  show(strokes, picture = null) {
    Object.assign(this, { strokes, picture });
    this.#penDown = false;
    this.#refresh();
  }

  // A photo stays until it is cleared, and a finger on it scrolls the page.
  get #takesInk() {
    return !this.#locked && !this.picture;
  }

  #refresh() {
    this.canvas.ariaDisabled = String(!this.#takesInk);
    this.canvas.tabIndex = this.#takesInk ? 0 : -1;
    this.#repaint();
  }

  #place({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const shares = [(clientX - left) / width, (clientY - top) / height];
    return shares.map((share) => Math.round(share * BOX * 10) / 10);
  }

  #begin(point) {
    this.strokes.push([]);
    this.#penDown = true;
    this.#extend(point);
  }

  #extend(point) {
    if (!this.#penDown || String(this.strokes.at(-1).at(-1)) === String(point)) return;
    this.strokes.at(-1).push(point);
    this.#repaint();
    this.changed(false);
  }

  #lift() {
    if (!this.#penDown) return;
    this.#penDown = false;
    this.changed(true);
    if (this.#keyboard) this.#repaint();
  }

  #press(event) {
    const step = ARROWS[event.key];
    const shortcut = event.shiftKey || event.ctrlKey || event.altKey || event.metaKey;
    if (!this.#takesInk || shortcut || (!step && event.key !== " ")) return;
    event.preventDefault();
    event.stopPropagation();
    this.#keyboard = true;
    if (step) {
      this.#cursor = this.#cursor.map((n, i) => Math.min(Math.max(n + step[i] * KEY_STEP, 0), BOX));
      if (this.#penDown) this.#extend(this.#cursor);
      else this.#repaint();
    } else if (this.#penDown) this.#lift();
    else this.#begin(this.#cursor);
  }

  #repaint() {
    paint(this.canvas, this.strokes, this.picture);
    if (!this.#keyboard) return;
    const pen = this.canvas.getContext("2d");
    Object.assign(pen, { strokeStyle: this.#penDown ? "#d55e00" : "#0072b2", lineWidth: 2 });
    pen.beginPath();
    pen.arc(...this.#cursor, PEN_WIDTH * 0.8, 0, 2 * Math.PI);
    pen.stroke();
  }
}
