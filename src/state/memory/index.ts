import type { OutputStore, Stores } from '../stores.ts';
import { MemoryApprovalStore } from './approvals.ts';
import { MemoryTaskStore } from './tasks.ts';

/** Output can be far larger than memory should hold. */
const NO_OUTPUT: OutputStore = { write: () => undefined, read: async () => undefined, prune: async () => {} };

/** For a gateway with no writable state folder. */
export function memoryStores(): Stores {
  const tasks = new MemoryTaskStore();
  return { tasks, output: NO_OUTPUT, approvals: new MemoryApprovalStore(), close: async () => {} };
}
