/**
 * @typedef {GPUBuffer | {buffer: GPUBuffer, offset?: number, size?: number}} BufferArgument
 * @typedef {{buffer: GPUBuffer, offset: number, size: number}} Slice
 * @typedef {{per: number | 'width', min: number, max: number}} Count `clamp(ceil(len / per), min, max)`
 * @typedef {{base: number, each: number, count: Count}} Size `base + each * count` bytes, in whole words
 * @typedef {{name: string, writable: boolean, uniform: boolean, size: Size}} Slot
 *
 * @typedef {object} Variant
 * @property {GPUFeatureName[]} features
 * @property {number} threads
 * @property {number} workgroupBytes
 * @property {Size} scratch
 * @property {{entryPoint: string, groups: Count}[]} passes
 *
 * @typedef {object} Plan
 * @property {string} name
 * @property {boolean} rows Whether calls take a width.
 * @property {number} maxBufferBytes
 * @property {Slot[]} slots The caller's buffers, in order of binding. Scratch and the parameters follow.
 * @property {Variant[]} variants In order of preference.
 *
 * @typedef {{kernel: string[], prepare: string}} Shaders `kernel` has the WGSL of each variant.
 */

/** The most workgroups that every device allows in one dimension of a dispatch. */
const MAX_GRID = 65535;

// The values of WebGPU's constants, which are globals only in browsers.
const UNIFORM = 0x40;
const STORAGE = 0x80;
const INDIRECT = 0x100;
const COMPUTE = 0x4;

/** The width of a kernel that has no rows. */
const ONE_ROW = 2 ** 32 - 1;

/** @type {(count: Count, width: number) => number} */
const perAt = ({ per }, width) => (per === 'width' ? width : per);

/** @type {(count: Count, len: number, width?: number) => number} */
const countAt = (count, len, width = ONE_ROW) =>
  Math.min(Math.max(Math.ceil(len / perAt(count, width)), count.min), count.max);

/** @type {(size: Size, len: number, width?: number) => number} */
const sizeAt = ({ base, each, count }, len, width) => Math.ceil((base + each * countAt(count, len, width)) / 4) * 4;

/**
 * The greatest length up to `len` whose size is at most `bytes`, given that 0 fits.
 * @type {(size: Size, bytes: number, len: number, width: number) => number}
 */
const longestWithin = (size, bytes, len, width) =>
  sizeAt(size, len, width) <= bytes ? len : Math.floor((bytes - size.base) / size.each) * perAt(size.count, width);

/** @type {(name: string, value: number) => void} */
function checkWhole(name, value) {
  if (!Number.isSafeInteger(value) || value < 0) {
    throw new TypeError(`${name} must be a whole number that isn't negative, but is ${String(value)}`);
  }
}

/** @type {(name: string, argument: BufferArgument, alignment: number, uniform?: boolean) => Slice} */
function toSlice(name, argument, alignment, uniform = false) {
  const given = typeof argument === 'object' && argument && 'buffer' in argument ? argument : { buffer: argument };
  const { buffer, offset = 0 } = given;
  if (typeof buffer?.usage !== 'number') {
    throw new TypeError(`\`${name}\` must be a GPUBuffer or {buffer, offset, size}`);
  }
  if (!(buffer.usage & (uniform ? UNIFORM : STORAGE))) {
    throw new TypeError(`the \`${name}\` buffer lacks the ${uniform ? 'UNIFORM' : 'STORAGE'} usage`);
  }
  const { size = Math.max(buffer.size - offset, 0) } = given;
  checkWhole(`the offset of \`${name}\``, offset);
  checkWhole(`the size of \`${name}\``, size);
  if (offset + size > buffer.size) {
    throw new RangeError(`the \`${name}\` slice ends at ${offset + size}, but its buffer has ${buffer.size} bytes`);
  }
  if (offset % alignment !== 0) {
    throw new RangeError(`the \`${name}\` slice starts at ${offset}, but its alignment must be ${alignment}`);
  }
  return { buffer, offset, size };
}

/** @type {(name: string, slice: Slice, needed: number) => void} */
function checkHolds(name, { size }, needed) {
  if (size < needed) {
    throw new RangeError(`the \`${name}\` buffer is too short: it has ${size} bytes and needs ${needed}`);
  }
}

/** @type {(limits: GPUSupportedLimits, plan: Plan, variant: Variant, capacity: number) => void} */
function checkLimits(limits, plan, variant, capacity) {
  const scratch = sizeAt(variant.scratch, capacity);
  const largest = Math.max(scratch, ...plan.slots.map((slot) => sizeAt(slot.size, capacity)));
  /** @type {[string, number, number][]} */
  const needs = [
    ['maxComputeInvocationsPerWorkgroup', variant.threads, limits.maxComputeInvocationsPerWorkgroup],
    ['maxComputeWorkgroupSizeX', variant.threads, limits.maxComputeWorkgroupSizeX],
    ['maxComputeWorkgroupStorageSize', variant.workgroupBytes, limits.maxComputeWorkgroupStorageSize],
    ['maxStorageBufferBindingSize', largest, Math.min(limits.maxStorageBufferBindingSize, plan.maxBufferBytes)],
    ['maxBufferSize', scratch, limits.maxBufferSize],
  ];
  for (const [limit, needed, allowed] of needs) {
    if (needed > allowed) {
      throw new RangeError(`the kernel needs a ${limit} of ${needed}, but the device allows ${allowed}`);
    }
  }
}

/** @type {(device: GPUDevice, words: number[], usage: number) => GPUBuffer} */
function filled(device, words, usage) {
  const buffer = device.createBuffer({ size: words.length * 4, usage, mappedAtCreation: true });
  new Uint32Array(buffer.getMappedRange()).set(words);
  buffer.unmap();
  return buffer;
}

/** @type {(device: GPUDevice, layout: GPUBindGroupLayout, resources: GPUBufferBinding[]) => GPUBindGroup} */
const bindGroup = (device, layout, resources) =>
  device.createBindGroup({ layout, entries: resources.map((resource, binding) => ({ binding, resource })) });

/** A plan's pipelines and scratch memory on one device. */
export class Kernel {
  /** @type {GPUComputePipeline | undefined} */
  #prepare;
  #prepareCode;

  /**
   * @param {GPUDevice} device
   * @param {number} capacity
   * @param {Plan} plan
   * @param {Shaders} shaders
   */
  constructor(device, capacity, plan, shaders) {
    checkWhole('the capacity', capacity);
    const lacking = plan.variants.map(({ features }) => features.filter((name) => !device.features.has(name)));
    const chosen = lacking.findIndex((features) => features.length === 0);
    if (chosen < 0) {
      throw new TypeError(`the device lacks the feature ${lacking[lacking.length - 1].join(' and ')}`);
    }
    const variant = plan.variants[chosen];
    checkLimits(device.limits, plan, variant, capacity);

    /** @type {GPUBufferBindingType[]} */
    const types = plan.slots.map((slot) => {
      const storage = slot.writable ? 'storage' : 'read-only-storage';
      return slot.uniform ? 'uniform' : storage;
    });
    types.push('storage', 'uniform');
    this.layout = device.createBindGroupLayout({
      entries: types.map((type, binding) => ({ binding, visibility: COMPUTE, buffer: { type } })),
    });
    const layout = device.createPipelineLayout({ bindGroupLayouts: [this.layout] });
    const module = device.createShaderModule({ label: plan.name, code: shaders.kernel[chosen] });
    this.passes = variant.passes.map(({ entryPoint, groups }) => ({
      pipeline: device.createComputePipeline({ label: entryPoint, layout, compute: { module, entryPoint } }),
      groups,
    }));
    this.scratch = device.createBuffer({ size: sizeAt(variant.scratch, capacity), usage: STORAGE });
    this.device = device;
    this.capacity = capacity;
    this.plan = plan;
    this.#prepareCode = shaders.prepare;
  }

  /** The pipeline that turns a length on the GPU into dispatches. */
  get prepare() {
    return (this.#prepare ??= this.device.createComputePipeline({
      layout: 'auto',
      compute: { module: this.device.createShaderModule({ code: this.#prepareCode }) },
    }));
  }

  /** @param {BufferArgument[]} buffers */
  bind(buffers) {
    return new Bound(this, buffers);
  }
}

/** A kernel with its buffers. It keeps the GPU objects of its last call, for the next like it. */
class Bound {
  #kernel;
  #given;
  #bindings;
  /** @type {{len: number, width: number, group: GPUBindGroup} | undefined} */
  #direct;
  /** @type {{len: Slice, width: number, prepare: GPUBindGroup, group: GPUBindGroup, grids: GPUBuffer} | undefined} */
  #indirect;

  /**
   * @param {Kernel} kernel
   * @param {BufferArgument[]} buffers
   */
  constructor(kernel, buffers) {
    const { device, capacity, plan, scratch } = kernel;
    const { limits } = device;
    const given = plan.slots.map((slot, at) => {
      const alignment = slot.uniform ? limits.minUniformBufferOffsetAlignment : limits.minStorageBufferOffsetAlignment;
      const slice = toSlice(slot.name, buffers[at], alignment, slot.uniform);
      // A buffer may be larger than a binding can be.
      const most = Math.min(sizeAt(slot.size, capacity, 1), limits.maxStorageBufferBindingSize, plan.maxBufferBytes);
      return { slot, slice: { ...slice, size: Math.floor(Math.min(slice.size, most) / 4) * 4 } };
    });
    for (const [at, { slot, slice }] of given.entries()) {
      checkHolds(slot.name, slice, sizeAt(slot.size, 0));
      for (const earlier of given.slice(0, at)) {
        const bothUsed = earlier.slice.size > 0 && slice.size > 0;
        if (earlier.slice.buffer === slice.buffer && bothUsed && (earlier.slot.writable || slot.writable)) {
          throw new TypeError(`\`${earlier.slot.name}\` and \`${slot.name}\` must be in different buffers`);
        }
      }
    }
    // A binding can't be empty.
    const bindable = given.map(({ slice }) =>
      slice.size > 0 ? slice : { buffer: device.createBuffer({ size: 4, usage: STORAGE }) });
    this.#kernel = kernel;
    this.#given = given;
    this.#bindings = [...bindable, { buffer: scratch }];
  }

  /**
   * @param {GPUCommandEncoder} encoder
   * @param {number} len
   * @param {number} [rowWidth]
   */
  encode(encoder, len, rowWidth) {
    const width = this.#width(rowWidth);
    const { device, capacity, plan, passes } = this.#kernel;
    checkWhole('the length', len);
    if (len > capacity) {
      throw new RangeError(`the length ${len} is above the capacity ${capacity}`);
    }
    for (const { slot, slice } of this.#given) {
      checkHolds(slot.name, slice, sizeAt(slot.size, len, width));
    }
    // Each length has a buffer of its own: a queued write would reach earlier calls too.
    if (this.#direct?.len !== len || this.#direct.width !== width) {
      this.#direct = { len, width, group: this.#bindGroup(filled(device, [len, width, 0, 0], UNIFORM)) };
    }
    const pass = encoder.beginComputePass({ label: plan.name });
    pass.setBindGroup(0, this.#direct.group);
    for (const { pipeline, groups } of passes) {
      const count = countAt(groups, len);
      if (count > 0) {
        const rows = Math.ceil(count / MAX_GRID);
        pass.setPipeline(pipeline);
        pass.dispatchWorkgroups(Math.ceil(count / rows), rows);
      }
    }
    pass.end();
  }

  /**
   * @param {GPUCommandEncoder} encoder
   * @param {BufferArgument} lenBuffer
   * @param {number} [rowWidth]
   */
  encode_indirect(encoder, lenBuffer, rowWidth) {
    const width = this.#width(rowWidth);
    const len = toSlice('len', lenBuffer, 4);
    checkHolds('len', len, 4);
    let last = this.#indirect;
    if (last?.len.buffer !== len.buffer || last.len.offset !== len.offset || last.width !== width) {
      last = this.#indirect = this.#prepareIndirect(len, width);
    }
    const { plan, passes, prepare } = this.#kernel;
    const pass = encoder.beginComputePass({ label: plan.name });
    pass.setPipeline(prepare);
    pass.setBindGroup(0, last.prepare);
    pass.dispatchWorkgroups(1);
    pass.setBindGroup(0, last.group);
    for (const [at, { pipeline }] of passes.entries()) {
      pass.setPipeline(pipeline);
      pass.dispatchWorkgroupsIndirect(last.grids, at * 16);
    }
    pass.end();
  }

  /** @param {number} [width] */
  #width(width = NaN) {
    if (!this.#kernel.plan.rows) {
      return ONE_ROW;
    }
    if (!Number.isInteger(width) || width < 1 || width > ONE_ROW) {
      throw new RangeError(`the width must be a whole number from 1 to 2^32 - 1, but is ${width}`);
    }
    return width;
  }

  /**
   * @param {Slice} len
   * @param {number} width
   */
  #prepareIndirect(len, width) {
    const { device, capacity, passes, prepare } = this.#kernel;
    const longest = this.#given.reduce(
      (most, { slot, slice }) => longestWithin(slot.size, slice.size, most, width), capacity);
    const skipped = len.offset % device.limits.minStorageBufferOffsetAlignment;
    const counts = passes.flatMap(({ groups }) => [perAt(groups, width), groups.min, groups.max, 0]);
    const params = device.createBuffer({ size: 16, usage: STORAGE | UNIFORM });
    const grids = device.createBuffer({ size: passes.length * 16, usage: STORAGE | INDIRECT });
    const resources = [
      { buffer: len.buffer, offset: len.offset - skipped, size: skipped + 4 },
      { buffer: filled(device, [skipped / 4, longest, width, 0, ...counts], STORAGE) },
      { buffer: params },
      { buffer: grids },
    ];
    const group = this.#bindGroup(params);
    return { len, width, prepare: bindGroup(device, prepare.getBindGroupLayout(0), resources), group, grids };
  }

  /** @param {GPUBuffer} params */
  #bindGroup(params) {
    return bindGroup(this.#kernel.device, this.#kernel.layout, [...this.#bindings, { buffer: params }]);
  }
}
