// Usage: node manifest_host.js FOLDER. Runs the `webgpu` files of `manifest.scan`, knowing only version 1 of the manifest.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDevice } from '../../web/dawn.js';

const WIDTH = 77;
const LENGTHS = [20011, 0, 1, 777, 9000];

/** @param {string} name */
const read = (name) => readFileSync(join(process.argv[2], name), 'utf8');

/** @type {(count: any, len: number) => number} */
const countAt = ({ per, min, max }, len) => Math.min(Math.max(Math.ceil(len / (per === 'width' ? WIDTH : per)), min), max);

/** @type {(size: any, len: number) => number} */
const sizeAt = ({ base, each, count }, len) => Math.ceil((base + each * countAt(count, len)) / 4) * 4;

/** @param {number[]} words */
const sum = (words) => words.reduce((total, word) => total + word, 0);

/** @param {number[]} words */
function exclusive(words) {
  let total = 0;
  return words.map((word) => (total += word) - word);
}

/** @type {Record<string, (words: number[]) => Record<string, number[]>>} */
const EXPECTED = {
  offsets: (words) => ({ output: exclusive(words) }),
  running: (words) => ({ data: exclusive(words) }),
  row_sums: (words) => ({
    output: Array.from({ length: Math.ceil(words.length / WIDTH) }, (_, row) => sum(words.slice(row * WIDTH, (row + 1) * WIDTH))),
  }),
  total: (words) => ({ output: [sum(words)] }),
  odd(words) {
    const output = words.filter((word) => word % 2 === 1);
    return { output, count: [output.length] };
  },
  ordered(words) {
    const values = [...words.keys()].sort((a, b) => (words[a] % 512) - (words[b] % 512));
    return { input: values.map((index) => words[index]), values };
  },
  shades: (words) => ({
    output: Array.from({ length: 100 }, (_, bucket) => words.filter((word) => Math.min(word, 99) === bucket).length),
  }),
};

const manifest = JSON.parse(read('manifest.json'));
assert.deepEqual([manifest.format, manifest.version], ['scangen-manifest', 1]);
const device = await openDevice(['subgroups']);
const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;

/** @type {(size: number, words?: number[], usage?: number) => GPUBuffer} */
function create(size, words = [], usage = STORAGE | COPY_SRC) {
  const buffer = device.createBuffer({ size: Math.max(size, 4), usage: usage | COPY_DST });
  device.queue.writeBuffer(buffer, 0, Uint32Array.from(words));
  return buffer;
}

/** @type {(buffer: GPUBuffer, length: number) => Promise<number[]>} */
async function download(buffer, length) {
  const [staging, encoder] = [create(buffer.size, [], MAP_READ), device.createCommandEncoder()];
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  return [...new Uint32Array(staging.getMappedRange(), 0, length)];
}

for (const { name, files, needs, bindings, params, passes } of manifest.kernels) {
  device.pushErrorScope('validation');
  assert.ok(needs.features.every((/** @type {string} */ feature) => device.features.has(feature)));
  /** @type {(binding: number, type: GPUBufferBindingType) => GPUBindGroupLayoutEntry} */
  const entry = (binding, type) => ({ binding, visibility: 4, buffer: { type } });
  const entries = bindings.map((/** @type {any} */ it) => entry(it.binding, it.writable ? 'storage' : 'read-only-storage'));
  const groupLayout = device.createBindGroupLayout({ entries: [...entries, entry(params.binding, 'uniform')] });
  const layout = device.createPipelineLayout({ bindGroupLayouts: [groupLayout] });
  const module = device.createShaderModule({ code: read(files.webgpu) });
  const pipelines = new Map();
  /** @type {Map<number, GPUBuffer>} */
  const buffers = new Map();
  for (const { entry_point: entryPoint } of passes) {
    pipelines.set(entryPoint, pipelines.get(entryPoint) ?? device.createComputePipeline({ layout, compute: { module, entryPoint } }));
  }
  for (const len of LENGTHS) {
    const words = Array.from({ length: len }, (_, index) => (Math.imul(index + len, 2654435761) >>> 0) % 1000);
    for (const { binding, role, element, size } of bindings) {
      if (element) {
        buffers.set(binding, create(sizeAt(size, len), ['input', 'data'].includes(role) ? words : []));
      } else if (!buffers.has(binding)) {
        buffers.set(binding, create(sizeAt(size, Math.max(...LENGTHS))));
      }
    }
    const encoder = device.createCommandEncoder();
    for (const pass of passes) {
      const groups = countAt(pass.groups, len);
      if (groups === 0 || len < pass.min_len) {
        continue;
      }
      const block = new Array(params.size / 4).fill(0);
      for (const field of params.fields) {
        block[field.offset / 4] = new Map([['len', len], ['width', WIDTH], ['step', pass.step]]).get(field.name) ?? 0;
      }
      const bound = bindings.map((/** @type {any} */ { binding, swaps_with: partner }) =>
        ({ binding, resource: { buffer: buffers.get(pass.swaps ? partner ?? binding : binding) } }));
      bound.push({ binding: params.binding, resource: { buffer: create(params.size, block, UNIFORM) } });
      const [compute, rows] = [encoder.beginComputePass(), Math.ceil(groups / manifest.max_grid)];
      compute.setPipeline(pipelines.get(pass.entry_point));
      compute.setBindGroup(0, device.createBindGroup({ layout: groupLayout, entries: bound }));
      compute.dispatchWorkgroups(Math.ceil(groups / rows), rows);
      compute.end();
    }
    device.queue.submit([encoder.finish()]);
    for (const [role, expected] of Object.entries(EXPECTED[name](words))) {
      const { binding } = bindings.find((/** @type {any} */ it) => it.role === role);
      assert.deepEqual(await download(/** @type {GPUBuffer} */ (buffers.get(binding)), expected.length), expected, `${name} of ${len}`);
    }
  }
  assert.equal((await device.popErrorScope())?.message, undefined, name);
  console.log(`${name} passed`);
}
process.exit(0);
