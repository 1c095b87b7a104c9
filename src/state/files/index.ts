import type { OutputLimits, Stores } from '../stores.ts';
import { FileApprovalStore } from './approvals.ts';
import { StateFolders } from './folder.ts';
import { FileOutputStore } from './output.ts';
import { FileTaskStore } from './tasks.ts';

/** The stores in a state folder, which any number of processes on this machine can share. */
export class FileStores implements Stores {
  readonly tasks: FileTaskStore;
  readonly output: FileOutputStore;
  readonly approvals: FileApprovalStore;

  constructor(
    readonly stateDir: string,
    readonly limits: OutputLimits,
  ) {
    this.tasks = new FileTaskStore(new StateFolders(stateDir));
    this.output = new FileOutputStore(stateDir, limits, this.tasks);
    this.approvals = new FileApprovalStore(this.tasks);
  }

  async close(): Promise<void> {
    this.tasks.close();
  }
}
