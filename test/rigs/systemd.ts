import { inject } from 'vitest';
import { bootMachine } from './systemd-machine.js';

export { systemdNeeds } from './systemd-machine.js';

/** A booted machine, with the build that is under test. */
export const bootSystemd = () => bootMachine(inject('program'));
