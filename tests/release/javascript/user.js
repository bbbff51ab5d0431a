// Usage: node user.js MODULE. Tests the JavaScript generated from `../rust/kernels.scan`.

import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { openDevice } from '../../web/dawn.js';

const kernels = await import(pathToFileURL(process.argv[2]).href);
const POISON = 0xdeadbeef;

/** @param {number} length */
const input = (length) => Array.from({ length }, (_, index) => (Math.imul(index, 2654435761) ^ length) >>> 0);

/** @param {number} length */
const poison = (length) => new Array(length).fill(POISON);

/**
 * The exclusive sums of the first `len` words, and then poison up to the same size.
 * @param {number[]} words
 */
function offsets(words, len = words.length) {
  let sum = 0;
  return words.map((word, index) => {
    const before = sum;
    sum = (sum + word) >>> 0;
    return index < len ? before : POISON;
  });
}

/** @param {GPUDevice} device */
function testsOn(device) {
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;

  /** @param {number[]} words */
  function buffer(words, usage = STORAGE | COPY_SRC) {
    const created = device.createBuffer({ size: words.length * 4, usage: usage | COPY_DST });
    device.queue.writeBuffer(created, 0, Uint32Array.from(words));
    return created;
  }

  /** @param {(encoder: GPUCommandEncoder) => void} commands */
  function record(commands) {
    const encoder = device.createCommandEncoder();
    commands(encoder);
    return encoder.finish();
  }

  /** @param {(encoder: GPUCommandEncoder) => void} commands */
  const submit = (commands) => device.queue.submit([record(commands)]);

  /** @type {(source: GPUBuffer, expected: number[]) => Promise<void>} */
  async function assertHolds(source, expected) {
    const staging = buffer(poison(expected.length + 1), MAP_READ);
    submit((encoder) => encoder.copyBufferToBuffer(source, 0, staging, 0, source.size));
    await staging.mapAsync(GPUMapMode.READ);
    const found = new Uint32Array(staging.getMappedRange());
    assert.equal(expected.findIndex((word, index) => found[index] !== word), -1, 'the first wrong word');
    staging.unmap();
  }

  return {
    async 'one encoder takes growing and shrinking lengths in exact buffers'() {
      const [scan, inPlace] = [new kernels.Offsets(device, 100_000), new kernels.Running(device, 100_000)];
      const runs = [2304, 2560, 100_000, 0, 1, 50_001, 100_000].map((len) => (
        { len, source: buffer(input(len)), output: buffer(poison(len)) }
      ));
      submit((encoder) => runs.forEach(({ len, source, output }) => {
        scan.encode(encoder, source, output, len);
        inPlace.encode(encoder, source, len);
      }));
      scan.destroy();
      for (const { len, source, output } of runs) {
        await assertHolds(output, offsets(input(len)));
        await assertHolds(source, offsets(input(len)));
      }
    },

    async 'slices are read and written only within the length'() {
      const [words, target] = [input(1000), buffer(poison(128 + 936))];
      const source = { buffer: buffer(words), offset: 256, size: 333 * 4 };
      submit((encoder) => new kernels.Offsets(device, 5000).encode(encoder, source, { buffer: target, offset: 512 }, 333));
      await assertHolds(target, [...poison(128), ...offsets(words.slice(64), 333)]);
    },

    async 'a bound kernel survives dropped and reordered encoders'() {
      const [words, scan] = [input(90_000), new kernels.Offsets(device, 90_000)];
      const outputs = [0, 1].map(() => buffer(poison(90_000)));
      const [first, second] = outputs.map((output) => scan.bind(buffer(words), output));
      const early = record((encoder) => first.encode(encoder, 40_000));
      record((encoder) => first.encode(encoder, 90_000));
      device.queue.submit([record((encoder) => second.encode(encoder, 70_000)), early]);
      await assertHolds(outputs[0], offsets(words, 40_000));
      await assertHolds(outputs[1], offsets(words, 70_000));
    },

    async 'an indirect length is clamped to the capacity and the buffers'() {
      const [scan, total] = [new kernels.Offsets(device, 40_000), new kernels.Result(device, 40_000)];
      for (const [size, asked, used] of [[50_000, 33_333, 33_333], [50_000, 2 ** 32 - 1, 40_000], [700, 800, 700], [9, 0, 0], [0, 5, 0]]) {
        const words = input(size);
        const [source, output, sum] = [buffer(words), buffer(poison(size)), buffer([POISON])];
        const len = { buffer: buffer([...poison(67), asked]), offset: 67 * 4 };
        submit((encoder) => {
          scan.encode_indirect(encoder, source, output, len);
          total.bind(source, sum).encode_indirect(encoder, len);
        });
        await assertHolds(output, offsets(words, used));
        await assertHolds(sum, [words.slice(0, used).reduce((a, b) => (a + b) >>> 0, 0)]);
      }
    },

    async 'a dispatch may need several rows'() {
      const [words, output] = [input(4_000_021), buffer(poison(4_000_021))];
      submit((encoder) => new kernels.Narrow(device, words.length).encode(encoder, buffer(words), output, words.length));
      await assertHolds(output, offsets(words));
    },

    async 'vectors have their strides, and a reduction of nothing is written'() {
      const bits = (/** @type {number[]} */ floats) => [...new Uint32Array(Float32Array.from(floats).buffer)];
      const [peaks, lowest] = [buffer(poison(8)), buffer(poison(4))];
      submit((encoder) => {
        new kernels.Peaks(device, 2).encode(encoder, buffer(bits([1, 5, 3, 9, 4, 2, 6, 9])), peaks, 2);
        new kernels.Map(device, 0).encode(encoder, buffer([]), lowest, 0);
      });
      assert.deepEqual([kernels.Peaks.INPUT_STRIDE, kernels.Map.OUTPUT_STRIDE], [16, 12]);
      await assertHolds(peaks, bits([1, 5, 3, 0, 4, 5, 6, 0]));
      await assertHolds(lowest, [2 ** 31 - 1, 2 ** 31 - 1, 2 ** 31 - 1, POISON]);
    },

    async 'rows, flags and uniforms reach the kernel'() {
      const tuning = buffer([10, 9, 9, 9, 0, 0, 1, 9, 0, 0, 0, 100], GPUBufferUsage.UNIFORM);
      const [data, direct, indirect] = [buffer([1, 2, 3, 4, 5]), buffer(poison(4)), buffer(poison(1))];
      const sums = new kernels.RowSums(device, 5);
      submit((encoder) => {
        assert.throws(() => sums.encode(encoder, data, tuning, direct, 5), /the width must be/);
        assert.throws(() => sums.bind(data, data, direct), /`uniform` buffer lacks the UNIFORM usage/);
        sums.encode(encoder, data, tuning, direct, 5, 2);
        sums.encode_indirect(encoder, data, tuning, indirect, buffer([5]), 3);
        new kernels.Segments(device, 5).encode(encoder, data, buffer([0, 0, 7, 0, 0]), 5);
      });
      await assertHolds(direct, [232, 272, 151, POISON]);
      await assertHolds(indirect, [363]);
      await assertHolds(data, [1, 3, 3, 7, 12]);
    },

    async 'a selection feeds a sort through a count at any offset'() {
      const [odd, ordered] = [new kernels.Odd(device, 9000), new kernels.Ordered(device, 9000)];
      for (const len of [4608, 9000, 0]) {
        const [keys, indices, counts] = [len, len, 69].map((size) => buffer(poison(size)));
        const count = { buffer: counts, offset: 67 * 4 };
        submit((encoder) => {
          odd.encode(encoder, buffer(input(len)), keys, indices, count, len);
          ordered.encode_indirect(encoder, keys, indices, count);
        });
        const kept = [...input(len).entries()].filter(([, word]) => word % 2 === 1);
        kept.sort(([, a], [, b]) => (a % 2 ** 18) - (b % 2 ** 18));
        await assertHolds(counts, [...poison(67), kept.length, POISON]);
        await assertHolds(keys, [...kept.map(([, word]) => word), ...poison(len - kept.length)]);
        await assertHolds(indices, [...kept.map(([index]) => index), ...poison(len - kept.length)]);
      }
    },

    async 'a range moves for later runs only'() {
      const [source, before, after] = [buffer([6, 2 ** 32 - 1, 7, 0, 6]), buffer(poison(3)), buffer(poison(3))];
      const shades = new kernels.Shades(device, 5);
      submit((encoder) => {
        shades.encode(encoder, source, before, 5);
        assert.throws(() => shades.set_range_start(2 ** 31), /from -2147483648 to 2147483647/);
        shades.set_range_start(-1);
        shades.encode(encoder, source, after, 5);
      });
      await assertHolds(before, [2, 2, 1]);
      await assertHolds(after, [1, 1, 3]);
      assert.match(kernels.FUNCTIONS_WGSL, /\nfn group_sum\(/);
    },

    async 'errors name the cause and record nothing'() {
      const scan = new kernels.Offsets(device, 100);
      const [source, output, short] = [200, 200, 9].map((len) => buffer(poison(len)));
      const uniform = buffer(poison(200), GPUBufferUsage.UNIFORM);
      if (!device.features.has('subgroups')) {
        assert.throws(() => new kernels.Waves(device, 1), /lacks the feature subgroups/);
      }
      assert.throws(() => new kernels.Wide(device, 1), /maxComputeInvocationsPerWorkgroup of 1024/);
      assert.throws(() => new kernels.Offsets(device, 2 ** 25 + 1), /maxStorageBufferBindingSize/);
      assert.throws(() => new kernels.Offsets(device), /capacity must be a whole number/);
      submit((encoder) => {
        assert.throws(() => scan.encode(encoder, uniform, output, 10), /`input` buffer lacks the STORAGE usage/);
        assert.throws(() => scan.encode(encoder, source, short, 10), /`output` buffer is too short: it has 36/);
        assert.throws(() => scan.encode(encoder, source, output, 101), /length 101 is above the capacity 100/);
        assert.throws(() => scan.encode(encoder, source, output, 1.5), /length must be a whole number/);
        assert.throws(() => scan.encode(encoder, { buffer: source, offset: 4 }, output, 10), /starts at 4/);
        assert.throws(() => scan.encode(encoder, { buffer: source, size: 804 }, output, 10), /ends at 804/);
        assert.throws(() => scan.encode(encoder, output, { buffer: output, offset: 256 }, 10), /different buffers/);
        assert.throws(() => scan.encode(encoder, new Uint32Array(10), output, 10), /must be a GPUBuffer/);
        assert.throws(() => scan.encode_indirect(encoder, source, output, 10), /`len` must be a GPUBuffer/);
        assert.throws(() => scan.encode_indirect(encoder, source, output, { buffer: short, offset: 2 }), /starts at 2/);
      });
      await assertHolds(output, poison(200));
    },
  };
}

for (const features of /** @type {GPUFeatureName[][]} */ ([['subgroups'], []])) {
  const device = await openDevice(features);
  for (const [name, test] of Object.entries(testsOn(device))) {
    device.pushErrorScope('validation');
    await test();
    assert.equal((await device.popErrorScope())?.message, undefined, name);
    console.log(`passed with [${features}]: ${name}`);
  }
}
process.exit(0);
