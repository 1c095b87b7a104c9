import { accessSync, constants } from 'node:fs';
import { localCaller } from '../../app/local-caller.ts';
import { GATEWAY_SOCKET, SERVICE_CONFIG } from '../../install/layout.ts';

export function mayCallService(): boolean {
  try {
    accessSync(GATEWAY_SOCKET, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Whoever can open the service's socket stands where its proxy does, and says who they are in the same header. */
export async function identityHeader(): Promise<Record<string, string>> {
  const { readDespiteErrors } = await import('../../config/file.ts');
  const auth = readDespiteErrors(SERVICE_CONFIG)?.data.spec?.auth;
  const header = typeof auth === 'object' ? auth.proxy?.userHeader : undefined;
  const user = process.env.SUDO_USER || localCaller().name;
  return header ? { [header]: Buffer.from(user).toString('latin1') } : {};
}
