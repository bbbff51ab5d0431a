import { Offsets } from './kernels.js';

/** @returns {Promise<string>} */
async function scan() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) {
    throw new Error('this browser has no WebGPU');
  }
  // Subgroups are optional, but kernels are faster with them.
  const device = await adapter.requestDevice({
    requiredFeatures: adapter.features.has('subgroups') ? ['subgroups'] : [],
  });

  const counts = Uint32Array.from({ length: 1_000_000 }, () => Math.random() * 100);
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const input = device.createBuffer({ size: counts.byteLength, usage: STORAGE | COPY_DST });
  const output = device.createBuffer({ size: counts.byteLength, usage: STORAGE | COPY_SRC });
  const readable = device.createBuffer({ size: counts.byteLength, usage: MAP_READ | COPY_DST });
  device.queue.writeBuffer(input, 0, counts);

  const offsets = await Offsets.create(device, counts.length);
  const run = async () => {
    const start = performance.now();
    const encoder = device.createCommandEncoder();
    offsets.encode(encoder, input, output, counts.length);
    encoder.copyBufferToBuffer(output, 0, readable, 0, output.size);
    device.queue.submit([encoder.finish()]);
    await device.queue.onSubmittedWorkDone();
    return performance.now() - start;
  };
  await run(); // The first run also waits for the upload.
  const milliseconds = await run();

  await readable.mapAsync(GPUMapMode.READ);
  let sum = 0;
  for (const [index, offset] of new Uint32Array(readable.getMappedRange()).entries()) {
    if (offset !== sum) {
      throw new Error(`element ${index} is ${offset}, not ${sum}`);
    }
    sum += counts[index];
  }
  return `Correct: ${counts.length} elements in ${milliseconds.toFixed(1)} ms`;
}

const result = /** @type {HTMLElement} */ (document.getElementById('result'));
result.textContent = await scan().catch((error) => `Failed: ${error.message}`);
