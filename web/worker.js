// Runs the engine off the page's own thread, so that the controls answer while it loads or renders.

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} farside_reserve
 * @property {(length: number) => number} farside_call
 */

/** @type {Exports} */
let wasm;

/** @param {string} base64 the module, gzipped */
async function start(base64) {
  const packed = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
  const bytes = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const { instance } = await WebAssembly.instantiate(bytes, { page: { milliseconds: () => performance.now() } });
  wasm = /** @type {Exports} */ (/** @type {unknown} */ (instance.exports));
}

/**
 * The bytes that a message or a reply is in. The memory may have moved since the last call.
 * @param {number} length
 */
function mailbox(length) {
  const address = wasm.farside_reserve(length) >>> 0;
  return new Uint8Array(wasm.memory.buffer, address, length);
}

/**
 * @param {{Frame?: {size: [number, number]}}} message
 * @param {ArrayBuffer[]} files
 */
function call(message, files) {
  const parts = [new TextEncoder().encode(JSON.stringify(message)), ...files.map((file) => new Uint8Array(file))];
  const bytes = mailbox(parts.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    bytes.set(part, offset);
    offset += part.length;
  }
  const reply = JSON.parse(new TextDecoder().decode(mailbox(wasm.farside_call(parts[0].length))));
  if (reply.drawn && message.Frame) {
    const [width, height] = message.Frame.size;
    reply.drawn.pixels = wasm.memory.buffer.slice(reply.drawn.address, reply.drawn.address + 4 * width * height);
  }
  return reply;
}

self.onmessage = async ({ data: { engine, message, files } }) => {
  try {
    const reply = engine ? await start(engine).then(() => ({})) : call(message, files);
    self.postMessage(reply, { transfer: reply.drawn ? [reply.drawn.pixels] : [] });
  } catch (error) {
    self.postMessage({ error: `The engine stopped (${error}). Reload the page to start it again.`, isFatal: true });
  }
};
