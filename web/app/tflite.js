// Two things that LiteRT.js does not do with a .tflite, which is a FlatBuffer.

// Field numbers in TensorFlow Lite's schema.fbs.
const SUBGRAPHS = 2;
const [TENSORS, OUTPUTS] = [0, 2];
const [SHAPE, QUANTIZATION, SHAPE_SIGNATURE] = [0, 4, 7];
const [SCALE, ZERO_POINT] = [2, 3];

export class Flatbuffer {
  constructor(bytes) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  // The converter leaves the batch size open unless told otherwise, and LiteRT.js refuses that.
  // Each tensor holds a `shape`, for a batch of one, beside a `shape_signature` with -1 for open
  // sizes. Copying the first over the second closes them.
  fixBatchSize() {
    for (const subgraph of this.#tables(this.#follow(0), SUBGRAPHS)) {
      for (const tensor of this.#tables(subgraph, TENSORS)) {
        const shape = this.#items(tensor, SHAPE).map((place) => this.view.getInt32(place, true));
        this.#items(tensor, SHAPE_SIGNATURE).forEach((place, axis) => {
          if (axis in shape) this.view.setInt32(place, shape[axis], true);
        });
      }
    }
  }

  // What the bytes of the first output stand for, if the file says.
  outputQuantisation() {
    const [subgraph] = this.#tables(this.#follow(0), SUBGRAPHS);
    const output = this.view.getInt32(this.#items(subgraph, OUTPUTS)[0], true);
    const table = this.#field(this.#tables(subgraph, TENSORS)[output], QUANTIZATION);
    const [[scale], [zero]] = [SCALE, ZERO_POINT].map((field) => this.#items(table, field));
    if (!scale || !zero) return null;
    return { scale: this.view.getFloat32(scale, true), zero: this.view.getInt32(zero, true) };
  }

  #follow(place) {
    return place + this.view.getUint32(place, true);
  }

  // Where a field's table or list is, or 0.
  #field(table, field) {
    if (!table) return 0;
    const [fields, slot] = [table - this.view.getInt32(table, true), 4 + 2 * field];
    const offset = slot < this.view.getUint16(fields, true) && this.view.getUint16(fields + slot, true);
    return offset ? this.#follow(table + offset) : 0;
  }

  // Where the four-byte items of a list are.
  #items(table, field) {
    const list = this.#field(table, field);
    const length = list && this.view.getUint32(list, true);
    if (list + 4 * length > this.view.byteLength) throw new RangeError("the file is cut short");
    return Array.from({ length }, (_, index) => list + 4 + 4 * index);
  }

  #tables(table, field) {
    return this.#items(table, field).map((place) => this.#follow(place));
  }
}
