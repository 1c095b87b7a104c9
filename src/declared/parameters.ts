import type { Parameter, Parameters, Scalar, ScalarType as SchemaType } from '../catalog/parameter.ts';
import type { ParameterConfig, ScalarType } from '../config/types.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { compilePattern } from '../support/pattern/compile.ts';
import { checkPath, type PathRule, suggestPaths } from './path-rules.ts';
import type { EntryScope } from './scope.ts';

interface TextRule {
  readonly words: string;
  holds(text: string): boolean;
}

const TEXT_RULES: Partial<Record<ScalarType, TextRule>> = {
  word: { words: 'ASCII letters and digits only', holds: (text) => /^[A-Za-z0-9]+$/.test(text) },
  filename: {
    words: 'a file name with no folder',
    holds: (text) => /^[^/\p{Cc}]+$/u.test(text) && text !== '.' && text !== '..',
  },
  path: {
    words: 'a path with no control characters or unescaped spaces',
    holds: (text) => text !== '' && !/\p{Cc}|(?<!\\) /u.test(text),
  },
};

const PATH_KINDS: Partial<Record<ScalarType, PathRule['kind']>> = {
  file: 'file',
  tmpFile: 'file',
  directory: 'directory',
  tmpDir: 'directory',
};

const schemaType = (type: ScalarType): SchemaType =>
  type === 'integer' || type === 'number' || type === 'boolean' ? type : 'string';

type Report = (key: string, message: string) => void;

function validatorRule(validator: string | undefined, report: Report): TextRule | undefined {
  if (validator === undefined) return undefined;
  try {
    const pattern = compilePattern(validator);
    return { words: `text that matches ${validator}`, holds: (text) => pattern.test(text) };
  } catch (error) {
    report('validator', messageOf(error));
    return undefined;
  }
}

function pathRule(
  type: ScalarType,
  under: string | undefined,
  tmpDir: string | undefined,
  cwd: string,
): PathRule | undefined {
  const kind = PATH_KINDS[type];
  const inScratch = type === 'tmpFile' || type === 'tmpDir';
  const root = inScratch ? tmpDir : under;
  if (!kind && !root) return undefined;
  const where = inScratch ? ' in the scratch space' : root ? ` under ${root}` : '';
  return { words: `${kind ? `an existing ${kind}` : 'a path'}${where}`, kind, root, cwd };
}

function toParameter(entry: ParameterConfig, tmpDir: string | undefined, cwd: string, report: Report): Parameter {
  const type = entry.type === 'array' ? (entry.items ?? 'string') : entry.type;
  const textRules = [TEXT_RULES[type], validatorRule(entry.validator, report)].filter((rule) => rule !== undefined);
  const path = pathRule(type, entry.under, tmpDir, cwd);
  const needsScratch = (type === 'tmpFile' || type === 'tmpDir') && !tmpDir;
  const root = path?.root;

  const check = (value: Scalar) => {
    if (needsScratch) throw new UserError('needs the scratch space, which is off (the gateway has no tmpDir)');
    const broken = textRules.find((rule) => !rule.holds(String(value)));
    if (broken) throw new UserError(`must be ${broken.words}`);
    return path ? checkPath(String(value), path) : value;
  };
  const rules = [...textRules, ...(path ? [path] : [])].map((rule) => rule.words);
  const { description, required, min, max, maxLength, secret } = entry;
  return {
    ...(entry.type === 'array' ? { type: 'array', items: schemaType(type) } : { type: schemaType(type) }),
    ...{ description, required, default: entry.default, enum: entry.enum, min, max, maxLength, secret, rules },
    check: rules.length > 0 ? check : undefined,
    suggest: root ? (prefix) => suggestPaths(prefix, root) : undefined,
  };
}

export function declaredParameters(
  entries: readonly ParameterConfig[],
  scope: EntryScope,
  cwd = scope.defaultDirectory,
): Parameters {
  return Object.fromEntries(
    entries.map((entry, index) => {
      const report: Report = (key, message) => scope.report('error', ['parameters', index, key], message);
      return [entry.name, toParameter(entry, scope.config.tmpDir, cwd, report)];
    }),
  );
}
