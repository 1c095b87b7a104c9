import type { Config } from '../../config/types.ts';
import { isWithin, resolveWithin } from '../../linux/files/confine.ts';
import { Refusal } from '../../linux/files/refusal.ts';

const isAtOrBelow = async (own: string, path: string) => isWithin((await resolveWithin('/', own)) ?? own, path);

function configFiles({ file, tools, resources, prompts }: Config): Set<string> {
  return new Set([file, ...[...tools, ...resources, ...prompts].map(({ origin }) => origin.locate([]).file)]);
}

/** Keeps a model from answering its own approvals or rewriting its own rules. Links are resolved afresh for each call. */
export function guardsFor(config: Config) {
  let files: Set<string> | undefined;
  async function read(path: string): Promise<void> {
    if (await isAtOrBelow(config.stateDir, path)) {
      throw new Refusal("it is in the gateway's state folder, which is closed to this tool");
    }
  }
  async function write(path: string): Promise<void> {
    await read(path);
    files ??= configFiles(config);
    if ((await Promise.all([...files].map((file) => isAtOrBelow(file, path)))).includes(true)) {
      throw new Refusal("it is part of the gateway's own config, which only a person may change");
    }
  }
  return { read, write };
}
