/** @import { Access, EntryPoint } from './description.js' */

// WebGPU's constants are globals only in browsers, so these are their values.
export const UNIFORM = 0x40;
export const STORAGE = 0x80;
export const INDIRECT = 0x100;
const COMPUTE = 0x4;

/** @type {Record<Access, GPUBufferBindingLayout>} */
const BINDING_LAYOUTS = {
  read: { type: 'read-only-storage' },
  write: { type: 'storage' },
  uniform: { type: 'uniform' },
  params: { type: 'uniform', hasDynamicOffset: true },
};

/** A shader has a pipeline for each of its entry points. It is compiled when it is first needed. */
export class Shader {
  #device;
  #label;
  #code;
  #entryPoints;
  /** @type {GPUBindGroupLayout[]} */
  #layouts = [];
  /** @type {GPUComputePipelineDescriptor[] | undefined} */
  #descriptors;
  /** @type {GPUComputePipeline[] | undefined} */
  #pipelines;
  /** @type {Promise<GPUComputePipeline[]> | undefined} */
  #pending;

  /**
   * @param {GPUDevice} device
   * @param {string} label
   * @param {string} code
   * @param {EntryPoint[]} entryPoints
   */
  constructor(device, label, code, entryPoints) {
    this.#device = device;
    this.#label = label;
    this.#code = code;
    this.#entryPoints = entryPoints;
  }

  /** Returns the pipelines. If it must create them, the device's later work waits for that. */
  compile() {
    return (this.#pipelines ??= this.#describe().map((it) => this.#device.createComputePipeline(it)));
  }

  async compileInBackground() {
    if (!this.#pipelines) {
      this.#pending ??= Promise.all(this.#describe().map((it) => this.#device.createComputePipelineAsync(it)));
      const pipelines = await this.#pending.finally(() => (this.#pending = undefined));
      this.#pipelines ??= pipelines;
    }
  }

  /**
   * @param {number} entryPoint
   * @param {GPUBufferBinding[]} resources These are in the order of the entry point's bindings.
   */
  bind(entryPoint, resources) {
    const pipeline = this.compile()[entryPoint];
    const { name, bindings } = this.#entryPoints[entryPoint];
    const entries = bindings.map(([binding], at) => ({ binding, resource: resources[at] }));
    const group = this.#device.createBindGroup({ label: name, layout: this.#layouts[entryPoint], entries });
    return { pipeline, group };
  }

  #describe() {
    if (!this.#descriptors) {
      const device = this.#device;
      const module = device.createShaderModule({ label: this.#label, code: this.#code });
      this.#descriptors = this.#entryPoints.map(({ name: label, bindings }, at) => {
        const entries = bindings.map(([binding, access]) =>
          ({ binding, visibility: COMPUTE, buffer: BINDING_LAYOUTS[access] }));
        this.#layouts[at] = device.createBindGroupLayout({ label, entries });
        const layout = device.createPipelineLayout({ label, bindGroupLayouts: [this.#layouts[at]] });
        return { label, layout, compute: { module, entryPoint: label } };
      });
    }
    return this.#descriptors;
  }
}

/** @type {(device: GPUDevice, label: string, words: number[]) => GPUBuffer} */
export function filled(device, label, words) {
  const usage = UNIFORM | STORAGE;
  const buffer = device.createBuffer({ label, size: words.length * 4, usage, mappedAtCreation: true });
  new Uint32Array(buffer.getMappedRange()).set(words);
  buffer.unmap();
  return buffer;
}
