// This takes the place of the example's `main.js`. It counts the frames that the GPU finishes while a sort compiles.

import { Created, Constructed } from './kernels.js';

const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const { STORAGE, COPY_DST } = GPUBufferUsage;
const [keys, frame] = [STORAGE, COPY_DST].map((usage) => device.createBuffer({ size: 4, usage }));

/** @type {(record: (encoder: GPUCommandEncoder) => void) => Promise<undefined>} */
function finish(record) {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
  return device.queue.onSubmittedWorkDone();
}

/**
 * Returns how many frames start after the kernel is asked for, and finish before its first run does.
 * @param {() => Promise<Created | Constructed>} make
 */
async function framesBefore(make) {
  let hasRun = false;
  const run = make().then(async (kernel) => {
    await finish((encoder) => kernel.encode(encoder, keys, 1));
    hasRun = true;
  });
  for (let frames = 0; ; frames++) {
    await Promise.race([run, new Promise(requestAnimationFrame)]);
    await finish((encoder) => encoder.clearBuffer(frame));
    if (hasRun) {
      return frames;
    }
  }
}

const created = await framesBefore(() => Created.create(device, 1));
const constructed = await framesBefore(async () => new Constructed(device, 1));
document.getElementById('result').textContent = `${created} ${constructed}`;
