import { UserError } from '../support/errors.ts';

export const notTaken = (): UserError =>
  new UserError('The answer had no effect: the gateway did not take it. Check that the gateway is running.');

export const answeredAlready = (id: string): UserError =>
  new UserError(`The answer had no effect: task ${id} was answered, cancelled or timed out in the meantime.`);
