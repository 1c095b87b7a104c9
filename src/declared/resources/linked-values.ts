import { realpath } from 'node:fs/promises';
import { isAbsolute, relative } from 'node:path';
import type { Arguments } from '../../catalog/parameter.ts';
import type { ParameterConfig } from '../../config/types.ts';

/**
 * A URI template's values as they would be written without links. A confined path has been resolved by its check, and
 * roles must hold for the file that it really names.
 */
export async function valuesWithoutLinks(
  values: Readonly<Record<string, string>>,
  checked: Arguments,
  parameters: readonly ParameterConfig[],
  tmpDir: string | undefined,
): Promise<Record<string, string>> {
  const direct = { ...values };
  for (const { name, type, under } of parameters) {
    const [root] = [type === 'tmpFile' || type === 'tmpDir' ? tmpDir : under].flat();
    const real = checked[name];
    if (!root || typeof real !== 'string') continue;
    direct[name] = isAbsolute(values[name] ?? '') ? real : relative(await realpath(root), real) || '.';
  }
  return direct;
}
