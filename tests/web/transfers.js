// Moves words to and from a device.

/** @type {(device: GPUDevice, words: Iterable<number>) => GPUBuffer} */
export function upload(device, words) {
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const data = Uint32Array.from(words);
  const buffer = device.createBuffer({ size: data.byteLength, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST });
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

/** @type {(device: GPUDevice, record: (encoder: GPUCommandEncoder) => void) => void} */
export function submit(device, record) {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

/** @type {(device: GPUDevice, buffer: GPUBuffer) => Promise<number[]>} */
export async function download(device, buffer) {
  const staging = device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  submit(device, (encoder) => encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size));
  await staging.mapAsync(GPUMapMode.READ);
  const words = [...new Uint32Array(staging.getMappedRange())];
  staging.unmap();
  return words;
}
