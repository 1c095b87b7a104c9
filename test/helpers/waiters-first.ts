import { statSync } from 'node:fs';
import { BaseSequencer } from 'vitest/node';

const SELDOM_WAITS = /\/test\/(catalog|config|declared\/template|desktop|docs|linux|masking|output|state|support)\//;

/** A process goes on to another file only within its project. */
const groupOf = ({ project, moduleId }) => `${project.name} ${SELDOM_WAITS.test(moduleId) ? 2 : 1}`;
const sizeOf = ({ moduleId }) => statSync(moduleId).size;

/**
 * The order of a quick run's files. Those that wait for servers and timeouts go first, and the others keep the cores
 * busy until the end. Vitest's own order starts all the longest waits at once.
 */
export class WaitersFirst extends BaseSequencer {
  async sort(files) {
    return files.toSorted((one, other) => groupOf(one).localeCompare(groupOf(other)) || sizeOf(other) - sizeOf(one));
  }
}
