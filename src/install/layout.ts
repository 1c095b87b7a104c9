// Where an install keeps things, and what it calls them.

export const SERVICE_CONFIG = '/etc/sysgate/sysgate.yaml';
export const RECORD_FILE = '/etc/sysgate/installed.json';
export const UNIT_FOLDER = '/etc/systemd/system';
export const SYSUSERS_FILE = '/etc/sysusers.d/sysgate.conf';
export const TMPFILES_FILE = '/etc/tmpfiles.d/sysgate.conf';

export const GATEWAY_USER = 'sysgate';
export const GATEWAY_UNIT = 'sysgate.service';
export const GATEWAY_SOCKET = '/run/sysgate/mcp.sock';
export const GATEWAY_DROP_IN = `${UNIT_FOLDER}/${GATEWAY_UNIT}.d/00-install.conf`;
export const STATE_FOLDER = '/var/lib/sysgate';
/** For the keys with which the gateway reaches other hosts. */
export const SSH_FOLDER = '/etc/sysgate/ssh';
export const LOG_FOLDER = '/var/log/sysgate';
/** Its members share the scratch space. */
export const SCRATCH_GROUP = 'sysgate-scratch';

/** Connecting to it has the workers' copies of the config written anew. */
export const COPIER_SOCKET = '/run/sysgate/config.sock';
export const COPIES_FOLDER = '/run/sysgate-config';
export const BOOT_ID_COPY = `${COPIES_FOLDER}/.boot-id`;
export const HOMES_FOLDER = '/var/lib/sysgate-workers';

/** A user and a group. The "_" keeps a profile named "proxy" from being the group sysgate-proxy. */
export const accountOf = (profile: string): string => `sysgate_${profile}`;
export const homeOf = (profile: string): string => `${HOMES_FOLDER}/${profile}`;
export const socketOf = (profile: string): string => `/run/sysgate/workers/${profile}.sock`;
export const copyOf = (profile: string): string => `${COPIES_FOLDER}/${profile}/config.json`;
export const unitOf = (profile: string, type: 'service' | 'socket'): string => `sysgate-worker-${profile}.${type}`;

/** Has a command that is run by hand read the config as the service does: `~` and the state folder are the service's. */
export function takeServiceEnvironment(): void {
  Object.assign(process.env, { HOME: STATE_FOLDER, STATE_DIRECTORY: STATE_FOLDER });
}
