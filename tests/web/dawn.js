// Devices from Dawn, the WebGPU implementation of Chrome, with WebGPU's default limits.

import { create, globals } from 'webgpu';

Object.assign(globalThis, globals);

// Dawn shuts down when this is collected.
const gpu = create([]);

/** @param {GPUFeatureName[]} requiredFeatures */
export async function openDevice(requiredFeatures) {
  const adapter = await gpu.requestAdapter();
  if (!adapter) {
    throw new Error('Dawn found no adapter');
  }
  return adapter.requestDevice({ requiredFeatures });
}
