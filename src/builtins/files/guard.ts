import { stat } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import type { Config } from '../../config/types.ts';
import { resolveWithin } from '../../linux/files/confine.ts';
import { FileRefusal } from '../../linux/files/refusal.ts';
import { isWithin } from '../../support/paths.ts';
import { filesNamedByCommands, type NamedFiles } from './scripts.ts';

const realPathOf = async (own: string) => (await resolveWithin('/', own)) ?? own;

const isAmong = async (files: Iterable<string>, path: string) =>
  (await Promise.all([...files].map(realPathOf))).includes(path);

/** Whether an `include` glob would take in the file, which need not exist yet. */
async function matchesInclude({ inputs }: Config, path: string): Promise<boolean> {
  for (const { directory, pattern } of inputs.globs) {
    const { base, glob } = picomatch.scan(pattern, { unescape: true });
    const folder = await realPathOf(resolve(directory, base));
    if (isWithin(folder, path) && (folder === path || (glob && picomatch.isMatch(relative(folder, path), glob))))
      return true;
  }
  return false;
}

async function isScript({ interpreted, mentioned }: NamedFiles, path: string): Promise<boolean> {
  const mode = (await stat(path).catch(() => undefined))?.mode ?? 0;
  return (await isAmong(interpreted, path)) || ((mode & 0o111) !== 0 && isAmong(mentioned, path));
}

/** Keeps a model from answering its own approvals or rewriting its own rules. Links are resolved afresh for each call. */
export function guardsFor(config: Config) {
  let named: NamedFiles | undefined;
  async function read(path: string): Promise<void> {
    if (isWithin(await realPathOf(config.stateDir), path)) {
      throw new FileRefusal("it is in the gateway's state folder, which is closed to this tool");
    }
    if (config.audit && path === (await realPathOf(config.audit.file))) {
      throw new FileRefusal("it is the gateway's audit log, which is closed to this tool");
    }
    if (await isAmong(config.inputs.tokenFiles, path))
      throw new FileRefusal('it holds a token, and is closed to this tool');
  }
  async function write(path: string): Promise<void> {
    await read(path);
    if ((await isAmong(config.inputs.files, path)) || (await matchesInclude(config, path))) {
      throw new FileRefusal("it is part of the gateway's own config, which only a person may change");
    }
    named ??= filesNamedByCommands(config);
    if (await isScript(named, path)) {
      throw new FileRefusal("it is a script that the gateway's config runs, which only a person may change");
    }
  }
  return { read, write };
}
