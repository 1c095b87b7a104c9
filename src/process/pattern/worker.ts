import { UserError } from '../../support/errors.ts';
import { setUpWorker } from '../worker-setup.ts';
import { jobs } from './jobs.ts';

export interface Job {
  readonly name: keyof typeof jobs;
  readonly input: unknown;
}

export type Reply = { readonly result: unknown } | { readonly refusal: string } | { readonly bug: unknown };

function answer({ name, input }: Job): Reply {
  try {
    return { result: jobs[name](input as never) };
  } catch (error) {
    return error instanceof UserError ? { refusal: error.message } : { bug: error };
  }
}

setUpWorker();
process.on('message', (job: Job) => process.send?.(answer(job)));
process.send?.('ready');
