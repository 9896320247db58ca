// Runs one model beside the page, so that a slow one never freezes the buttons or the camera.
// It is a classic worker because LiteRT.js loads its WebAssembly with importScripts.

delete WorkerNavigator.prototype.gpu; // or LiteRT.js spends time on a GPU that is never used
self.Module = { locateFile: () => "runtime/litert.wasm", print() {}, printErr() {} };
const modules = Promise.all([
  import("./classifier.js"),
  import("./runtime/litert.js").then((litert) => litert.loadLiteRt("runtime/litert-wasm.js")),
]).catch((error) => {
  throw new Error(`needs LiteRT.js, which did not start. Is the browser up to date? (${error})`);
});
let classifier;

async function answer({ bytes, rgba, settings }) {
  if (rgba) return classifier.classify(rgba, settings);
  const [{ Classifier }] = await modules;
  classifier = await Classifier.open(bytes);
  const { classes, framed, layout, input } = classifier;
  return { classes, framed, colour: layout.channels === 3, takesBytes: input.dtype === "uint8" };
}

onmessage = ({ data }) =>
  answer(data).then(
    (result) => postMessage({ result }),
    (error) => postMessage({ error: error.message }),
  );
