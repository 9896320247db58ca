// The converter leaves the batch size open unless told otherwise, and LiteRT.js refuses that.
// A .tflite is a FlatBuffer whose tensors each hold a `shape`, for a batch of one, beside a
// `shape_signature` with -1 for open sizes. Copying the first over the second closes them.

const SUBGRAPHS = 2; // field numbers in TensorFlow Lite's schema.fbs
const TENSORS = 0;
const SHAPE = 0;
const SHAPE_SIGNATURE = 7;

export function fixBatchSize(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const follow = (place) => place + view.getUint32(place, true);

  // Where the four-byte items of a table's list are.
  function* items(table, field) {
    const fields = table - view.getInt32(table, true);
    const slot = 4 + 2 * field;
    const offset = slot < view.getUint16(fields, true) ? view.getUint16(fields + slot, true) : 0;
    if (!offset) return;
    const list = follow(table + offset);
    const end = list + 4 * view.getUint32(list, true);
    if (end > bytes.length) throw new RangeError("the file is cut short");
    for (let place = list + 4; place <= end; place += 4) yield place;
  }

  for (const subgraph of items(follow(0), SUBGRAPHS)) {
    for (const tensor of items(follow(subgraph), TENSORS)) {
      const shape = [...items(follow(tensor), SHAPE)];
      [...items(follow(tensor), SHAPE_SIGNATURE)].forEach((place, axis) => {
        if (axis in shape) view.setInt32(place, view.getInt32(shape[axis], true), true);
      });
    }
  }
  return bytes;
}
