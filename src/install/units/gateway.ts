import { dirname } from 'node:path';
import { isWithin } from '../../support/paths.ts';
import { COPIER_SOCKET, COPIES_FOLDER, LOG_FOLDER, STATE_FOLDER, unitOf } from '../layout.ts';
import type { Surroundings } from '../needs.ts';
import { fileText, pathLines, privateSocket } from './text.ts';

/** The folders that the gateway writes, other than the two that systemd makes for it. */
export function otherGatewayFolders({ stateDir, auditFile }: Surroundings): string[] {
  const folders = auditFile ? [stateDir, dirname(auditFile)] : [stateDir];
  return folders.filter((folder) => !isWithin(STATE_FOLDER, folder) && !isWithin(LOG_FOLDER, folder));
}

/** What an install adds to the packaged unit. */
export function gatewayDropIn(profiles: readonly string[], surroundings: Surroundings): string {
  const sockets = ['sysgate-config.socket', ...profiles.map((name) => unitOf(name, 'socket'))].join(' ');
  return fileText([
    '[Unit]',
    `Wants=${sockets}`,
    `After=${sockets}`,
    '',
    '[Service]',
    '# It runs no command, so it need not read the journal.',
    'SupplementaryGroups=',
    ...pathLines('ReadWritePaths', otherGatewayFolders(surroundings)),
    ...(surroundings.gatewayConnects ? ['RestrictAddressFamilies=AF_INET AF_INET6', 'IPAddressAllow=any'] : []),
  ]);
}

export const copierSocket = (): string => privateSocket('sysgate config copier socket', COPIER_SOCKET, ['Accept=yes']);

/** Root, so that the gateway cannot write what it writes. It has no capability, and reads nothing from its socket. */
export function copierService(program: string): string {
  return fileText([
    '[Unit]',
    'Description=Give each sysgate worker its part of the config',
    'CollectMode=inactive-or-failed',
    '',
    '[Service]',
    `ExecStart=${program} copy-config`,
    'StandardOutput=socket',
    'StandardError=socket',
    'RuntimeMaxSec=60',
    'SupplementaryGroups=sysgate',
    'CapabilityBoundingSet=',
    'NoNewPrivileges=yes',
    'ProtectSystem=strict',
    'ProtectHome=read-only',
    `ReadWritePaths=${COPIES_FOLDER}`,
    'PrivateDevices=yes',
    'RestrictAddressFamilies=AF_UNIX',
    'SystemCallFilter=@system-service @pkey',
    'SystemCallErrorNumber=EPERM',
  ]);
}
