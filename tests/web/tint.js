// Usage: node tint.js FOLDER. Fails if Tint has an error or a warning for any shader in the folder.

import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { openDevice } from './dawn.js';

const folder = process.argv[2];
const device = await openDevice(['subgroups']);
for (const file of readdirSync(folder)) {
  const module = device.createShaderModule({ code: readFileSync(join(folder, file), 'utf8') });
  for (const { lineNum, message } of (await module.getCompilationInfo()).messages) {
    console.error(`${file}:${lineNum}: ${message}`);
    process.exit(1);
  }
  console.log(`${file} accepted`);
}
process.exit(0);
