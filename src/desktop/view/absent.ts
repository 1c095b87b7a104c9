import { UserError } from '../../support/errors.ts';

/** What was asked for is not on the desktop now. To a wait, that is an answer and no failure. */
export class Absent extends UserError {}

/** It was not found, but may be in an application that does not answer. */
export class Unsure extends UserError {}

/** Gives a refusal as a value, for work that can go on without the result. */
export const orRefusal = <T>(work: Promise<T>): Promise<T | UserError> =>
  work.catch((error) => {
    if (error instanceof UserError) return error;
    throw error;
  });
