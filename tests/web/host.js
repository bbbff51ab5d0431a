// Usage: node host.js MODULE. Tests what the JavaScript generated from `host.scan` creates, shares and records.

import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { openDevice } from './dawn.js';
import { download, submit, upload } from './transfers.js';

const { Offsets, RowSums, Shades } = await import(pathToFileURL(process.argv[2]).href);

/** @typedef {{method: string, label: string | undefined}} Creation */

/**
 * Returns a stand-in for the device, which notes each object that is created through it.
 * @type {(device: GPUDevice, created: Creation[]) => GPUDevice}
 */
const watch = (device, created) => new Proxy(device, {
  get(_, method) {
    const member = Reflect.get(device, method);
    return typeof member !== 'function' ? member : (/** @type {GPUObjectDescriptorBase} */ descriptor) => {
      created.push({ method: String(method), label: descriptor.label });
      return member.call(device, descriptor);
    };
  },
});

/** @type {(created: Creation[], method: string) => (string | undefined)[]} */
const labels = (created, method) => created.filter((it) => it.method === method).map((it) => it.label);

/** @type {Record<string, (device: GPUDevice, watched: GPUDevice, created: Creation[]) => Promise<void>>} */
const tests = {
  async 'create builds every pipeline in the background, and the preparation once'(device, watched, created) {
    const [scan] = await Promise.all([Offsets.create(watched, 4), Shades.create(watched, 4)]);
    await RowSums.create(watched, 4);
    class Named extends Offsets {
      /** @param {GPUDevice} on @param {number} capacity */
      constructor(on, capacity) {
        super(on, capacity);
        this.name = 'named';
      }
    }
    assert.equal((await Named.create(watched, 4)).resized(9).name, 'named');
    const [input, output, len] = [[1, 2, 3, 4], [9, 9, 9, 9], [3]].map((words) => upload(device, words));
    submit(device, (encoder) => scan.encodeIndirect(encoder, input, output, len));
    assert.deepEqual(await download(device, output), [0, 1, 3, 9]);
    assert.deepEqual(labels(created, 'createComputePipeline'), []);
    assert.equal(labels(created, 'createComputePipelineAsync').filter((label) => label === 'prepare').length, 1);
    await assert.rejects(Offsets.create(watched, 2 ** 31), /maxStorageBufferBindingSize/);
  },

  async 'a resized kernel shares pipelines, copies settings and has its own scratch'(device, watched, created) {
    const [small, shades] = [new Offsets(watched, 1), new Shades(watched, 1)];
    shades.setRangeStart(0);
    created.length = 0;
    const [large, moreShades] = [small.resized(50_000), shades.resized(4)];
    assert.deepEqual([...new Set(created.map(({ method }) => method))], ['createBuffer']);
    assert.ok(large instanceof Offsets && large.capacity === 50_000 && small.capacity === 1);
    small.destroy();
    shades.setRangeStart(100);
    const [ones, output, counts] = [50_000, 50_000, 3].map((len) => upload(device, Array(len).fill(1)));
    submit(device, (encoder) => {
      large.encode(encoder, ones, output, 50_000);
      moreShades.encode(encoder, ones, counts, 4);
    });
    assert.deepEqual([(await download(device, output)).at(-1), await download(device, counts)], [49_999, [0, 4, 0]]);
  },

  async 'kernels feed each other in one pass, and a call like the last creates nothing'(device, watched, created) {
    const [input, len, output] = [[1, 2, 3, 4, 5], [0, 0], [9, 9, 9]].map((words) => upload(device, words));
    const sums = new RowSums(watched, 5);
    const [first, second] = [sums.bind(input, len), sums.bind(input, output)];
    const empty = sums.bind(upload(device, []), len);
    const frame = () => submit(device, (encoder) => {
      const pass = encoder.beginComputePass();
      assert.throws(() => first.encodeInPass(pass, 6, 9), /above the capacity/);
      first.encodeInPass(pass, 2, 2);
      second.encodeIndirectInPass(pass, len, 2);
      empty.encodeIndirectInPass(pass, output, 2);
      pass.end();
    });
    frame();
    const before = created.length;
    frame();
    assert.deepEqual([created.length, await download(device, output)], [before, [3, 3, 9]]);
  },
};

for (const [name, test] of Object.entries(tests)) {
  /** @type {Creation[]} */
  const created = [];
  const device = await openDevice(['subgroups']);
  device.pushErrorScope('validation');
  await test(device, watch(device, created), created);
  assert.equal((await device.popErrorScope())?.message, undefined, name);
  assert.deepEqual(created.filter(({ label }) => !label), [], 'every object has a label');
  console.log(`passed: ${name}`);
}
process.exit(0);
