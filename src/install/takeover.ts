import { existsSync, readFileSync } from 'node:fs';
import { DEFAULT_PROFILE } from '../config/profiles.ts';
import type { Config } from '../config/types.ts';
import { UserError } from '../support/errors.ts';
import type { ServiceByHand } from './by-hand.ts';
import { accountOf, GATEWAY_UNIT, SERVICE_CONFIG, UNIT_FOLDER } from './layout.ts';

const POLKIT_RULE = '/etc/polkit-1/rules.d/50-sysgate.rules';

export function requireUsualConfig({ configFile }: ServiceByHand): void {
  if (configFile === SERVICE_CONFIG) return;
  throw new UserError(
    `The service here reads ${configFile}. Move that to ${SERVICE_CONFIG}, take SYSGATE_CONFIG out of its unit, and run this again.`,
  );
}

const givesRights = ({ groups, capabilities, network, write }: ServiceByHand) =>
  network || capabilities.length > 0 || write.length > 0 || groups.some((group) => group !== 'systemd-journal');

/** Throws if commands would lose rights that the unit gives them, and the config has not said what they get instead. */
export function requireRightsCarriedOver(service: ServiceByHand, config: Config): void {
  if (!givesRights(service) || config.profiles[DEFAULT_PROFILE]) return;
  const { groups, capabilities, network, write } = service;
  const profile = [
    `groups: ${JSON.stringify(groups)}`,
    `write: ${JSON.stringify(['/tmp', ...write])}`,
    ...(capabilities.length > 0 ? [`capabilities: ${JSON.stringify(capabilities)}`] : []),
    ...(network ? ['network: true'] : []),
  ];
  throw new UserError(
    "The service's unit gives its commands rights that they would lose, since commands will run in workers. " +
      `To keep them, add this under "spec:" in ${SERVICE_CONFIG}, narrowed if you like, and run this again:\n\n` +
      `  profiles:\n    ${DEFAULT_PROFILE}: { ${profile.join(', ')} }\n\nNothing was changed.`,
  );
}

/** What is left for the administrator after a takeover. */
export function takeoverNotes(service: ServiceByHand, config: Config): string[] {
  const user = config.profiles[DEFAULT_PROFILE]?.user ?? accountOf(DEFAULT_PROFILE);
  const notes = [`Commands now run as ${user}. Give that user whatever you gave the user sysgate for their sake.`];
  if (givesRights(service) || service.allowsSudo) {
    notes.push(`Take the rights that were meant for commands out of ${UNIT_FOLDER}/${GATEWAY_UNIT}.d.`);
  }
  if (existsSync(POLKIT_RULE) && readFileSync(POLKIT_RULE, 'utf8').includes('"sysgate"')) {
    notes.push(`In ${POLKIT_RULE}, change the user to "${user}", or service_control will be refused.`);
  }
  return notes;
}
