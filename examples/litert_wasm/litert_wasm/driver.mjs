// Runs TFLite models in LiteRT.js:  node driver.mjs FOLDER_OF_LITERTJS_CORE DESCRIPTOR_OF_A_LISTENING_SOCKET
//
// A connection holds one model. Each request and each answer is a line of JSON, in which bytes travel as base64.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { compileFunction } from "node:vm";
import { Worker, isMainThread, parentPort, workerData } from "node:worker_threads";

// The other builds need relaxed SIMD, which Node 20 lacks.
const BUILD = "wasm/litert_wasm_compat_internal";
const ARRAYS = { float32: Float32Array, int32: Int32Array, uint8: Uint8Array };

const decode = (text) => new Uint8Array(Buffer.from(text, "base64"));
const encode = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength).toString("base64");
const byName = (details, convert) => Object.fromEntries(details.map((one) => [one.name, convert(one)]));

// Gives each connection a thread, so that a model that never returns can be stopped.
function serve(folder, descriptor) {
  const code = new WebAssembly.Module(readFileSync(join(folder, `${BUILD}.wasm`)));
  const idle = [];
  createServer((socket) => {
    let thread = idle.pop() ?? new Worker(new URL(import.meta.url), { workerData: { folder, code } });
    const send = (answer) => socket.write(`${JSON.stringify(answer)}\n`);
    thread.on("error", (error) => send({ crashed: String(error) }));
    thread.on("exit", () => socket.end());
    thread.on("message", (answer) => {
      if (answer.closed && !socket.destroyed) {
        for (const event of ["error", "exit", "message"]) thread.removeAllListeners(event);
        idle.push(thread);
        thread = null;
      }
      send(answer);
    });
    const requests = createInterface({ input: socket }).on("line", (line) => thread?.postMessage(line));
    requests.on("error", () => socket.destroy());
    socket.on("error", () => socket.destroy()).on("close", () => thread?.terminate());
  }).listen({ fd: descriptor });
  // Stdin closes when the process that started Node has ended, in whatever way.
  process.stdin.on("end", () => process.exit()).resume();
}

async function runModels({ folder, code }) {
  const litert = await import(pathToFileURL(join(folder, "dist/index.js")));
  const script = `${readFileSync(join(folder, `${BUILD}.js`))}\nreturn ModuleFactory;`;
  const factory = compileFunction(script, ["require", "__dirname"])(createRequire(import.meta.url), folder);
  const instantiateWasm = (imports, done) => done(new WebAssembly.Instance(code, imports));
  // LiteRT.js expects a browser, and loads its script through these globals of a web worker.
  globalThis.self = globalThis;
  globalThis.importScripts = () => (self.ModuleFactory = () => factory({ instantiateWasm }));
  // Of all that LiteRT prints, only its errors are kept. They say why a call failed.
  let errors, model;
  console.log = console.warn = console.error = (line) => /^ERROR/.test(line) && errors.push(line);

  const calls = {
    async load({ file }) {
      // Each model gets a new instance with its own memory, so that no case can spoil a later one.
      await litert.loadLiteRt(`${BUILD}.js`);
      model = await litert.loadAndCompile(decode(file), { accelerator: "wasm" });
      return { delegated: model.isFullyAccelerated, shapes: byName(model.getOutputDetails(), (one) => [...one.shape]) };
    },
    async run({ inputs }) {
      const elements = ({ name, dtype }) => new ARRAYS[dtype](decode(inputs[name]).buffer);
      const given = byName(model.getInputDetails(), (one) => new litert.Tensor(elements(one), one.shape));
      const made = await model.run(given);
      const outputs = byName(model.getOutputDetails(), ({ name }) => encode(made[name].toTypedArray()));
      for (const tensor of [...Object.values(given), ...Object.values(made)]) tensor.delete();
      return { outputs };
    },
    close() {
      litert.unloadLiteRt();
      return { closed: true };
    },
  };

  parentPort.on("message", async (line) => {
    errors = [];
    try {
      const request = JSON.parse(line);
      parentPort.postMessage(await calls[request.call](request));
    } catch (error) {
      // LiteRT.js declines with a plain Error. A trap or an abort is a WebAssembly.RuntimeError.
      const kind = error?.constructor === Error ? "refused" : "crashed";
      parentPort.postMessage({ [kind]: [String(error), ...errors].join(" ") });
    }
  });
}

if (isMainThread) serve(process.argv[2], Number(process.argv[3]));
else await runModels(workerData);
