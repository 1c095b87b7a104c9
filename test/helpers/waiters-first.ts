import { readFileSync } from 'node:fs';
import { BaseSequencer } from 'vitest/node';

const startsServers = ({ moduleId }) => /\b(serve|start\w*Server|connect\w*)\(/.test(readFileSync(moduleId, 'utf8'));

/**
 * The order of a quick run's files. Those that start servers spend much of their time waiting, so they go first, and
 * the others keep the cores busy until the end. Vitest's own order starts all the longest waits at once.
 */
export class WaitersFirst extends BaseSequencer {
  async sort(files) {
    // A process goes on to another file only within its project.
    const keys = new Map(
      files.map((file) => [file, `${file.project.name} ${startsServers(file) ? 1 : 2} ${file.moduleId}`]),
    );
    return files.toSorted((one, other) => keys.get(one).localeCompare(keys.get(other)));
  }
}
