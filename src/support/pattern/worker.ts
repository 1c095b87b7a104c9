import { parentPort } from 'node:worker_threads';
import { UserError } from '../errors.ts';
import { jobs } from './jobs.ts';

export type Reply = { readonly result: unknown } | { readonly refusal: string };

function answer(name: keyof typeof jobs, input: never): Reply {
  try {
    return { result: jobs[name](input) };
  } catch (error) {
    if (error instanceof UserError) return { refusal: error.message };
    throw error;
  }
}

parentPort?.on('message', ({ name, input }) => parentPort?.postMessage(answer(name, input as never)));
