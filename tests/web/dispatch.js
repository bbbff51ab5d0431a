// Usage: node dispatch.js JOB OUTPUT. Runs the dispatches of a WGSL shader on Dawn, and writes buffer 1 to a file.

import { readFileSync, writeFileSync } from 'node:fs';
import { openDevice } from './dawn.js';

/**
 * Buffer 0 is read-only and holds `input`. The other storage buffers are as long, and a uniform buffer follows them.
 * @typedef {{ entryPoint: string, groups: number, uniform: number[] }} Dispatch
 * @type {{ code: string, features: GPUFeatureName[], input: number[], storageBuffers: number, dispatches: Dispatch[] }}
 */
const job = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const device = await openDevice(job.features);
device.pushErrorScope('validation');

/**
 * @param {number[]} words
 * @param {GPUBufferUsageFlags} usage
 */
function bufferOf(words, usage) {
  const buffer = device.createBuffer({ size: words.length * 4, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, new Uint32Array(words));
  return buffer;
}

const zeros = job.input.map(() => 0);
const buffers = Array.from({ length: job.storageBuffers }, (_, binding) =>
  bufferOf(binding === 0 ? job.input : zeros, GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC));
/** @type {GPUBufferBindingType[]} */
const types = ['read-only-storage', ...Array(job.storageBuffers - 1).fill('storage'), 'uniform'];
const COMPUTE_STAGE = 4;
const entries = types.map((type, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer: { type } }));
const groupLayout = device.createBindGroupLayout({ entries });
const layout = device.createPipelineLayout({ bindGroupLayouts: [groupLayout] });
const module = device.createShaderModule({ code: job.code });

const encoder = device.createCommandEncoder();
for (const { entryPoint, groups, uniform } of job.dispatches) {
  const bound = [...buffers, bufferOf(uniform, GPUBufferUsage.UNIFORM)].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const pass = encoder.beginComputePass();
  pass.setPipeline(device.createComputePipeline({ layout, compute: { module, entryPoint } }));
  pass.setBindGroup(0, device.createBindGroup({ layout: groupLayout, entries: bound }));
  pass.dispatchWorkgroups(groups);
  pass.end();
}
const result = bufferOf(zeros, GPUBufferUsage.MAP_READ);
encoder.copyBufferToBuffer(buffers[1], 0, result, 0, result.size);
device.queue.submit([encoder.finish()]);

const error = await device.popErrorScope();
if (error) {
  console.error(error.message);
  process.exit(1);
}
await result.mapAsync(GPUMapMode.READ);
writeFileSync(process.argv[3], new Uint8Array(result.getMappedRange()));
process.exit(0);
