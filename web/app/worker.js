// Runs one model beside the page, so that a slow one never freezes the buttons or the camera.
// It is a classic worker because LiteRT.js loads its WebAssembly with importScripts.

delete WorkerNavigator.prototype.gpu; // or LiteRT.js spends time on a GPU that is never used
// The largest file starts first, not after the three scripts that lead to it.
const wasm = WebAssembly.compileStreaming(fetch("runtime/litert.wasm")).catch(async () =>
  WebAssembly.compile(await (await fetch("runtime/litert.wasm")).arrayBuffer()),
); // streaming needs the right media type, which not every host sends
self.Module = {
  async instantiateWasm(imports, done) {
    done(await WebAssembly.instantiate(await wasm, imports), await wasm);
  },
  print() {},
  printErr() {},
};
const modules = Promise.all([
  import("./classifier.js"),
  wasm,
  import("./runtime/litert.js").then((litert) => litert.loadLiteRt("runtime/litert-wasm.js")),
]).catch((error) => {
  throw new Error(`needs LiteRT.js, which did not start. Is the browser up to date? (${error})`);
});
let classifier;

async function answer({ bytes, rgba, settings, ...options }) {
  if (rgba) return classifier.classify(rgba, settings);
  const [{ Classifier }] = await modules;
  classifier = await Classifier.open(bytes, options);
  const { classes, framed, layout, input } = classifier;
  const [colour, takesBytes] = [layout.channels === 3, input.dtype === "uint8"];
  return { classes, framed, colour, takesBytes, readsNumbers: Boolean(classifier.pageReader) };
}

onmessage = ({ data }) =>
  answer(data).then(
    (result) => postMessage({ result }),
    (error) => postMessage({ error: error.message }),
  );
