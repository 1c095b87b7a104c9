import { isAbsolute } from 'node:path';
import type { Parameter, Parameters, Scalar, ScalarType as SchemaType } from '../catalog/parameter.ts';
import type { Config, ParameterConfig, ScalarType } from '../config/types.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { compilePattern } from '../support/pattern.ts';
import { dayOf } from './dates.ts';
import { refuseOwnFile } from './own-paths.ts';
import { checkPath, type PathRule, suggestPaths } from './path-rules.ts';
import type { EntryScope } from './scope.ts';
import { TEXT_RULES, type TextRule } from './text-rules.ts';
import { characterBeyondWord } from './word-validator.ts';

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

const valueType = ({ type, items = 'string' }: ParameterConfig): ScalarType => (type === 'array' ? items : type);

export function pathRuleOf(
  entry: ParameterConfig,
  tmpDir: string | undefined,
  cwd: () => string,
  isReadOnly: boolean,
): PathRule | undefined {
  const [type, under] = [valueType(entry), entry.under];
  const kind = PATH_KINDS[type];
  const inScratch = type === 'tmpFile' || type === 'tmpDir';
  const roots = [(inScratch ? tmpDir : under) ?? []].flat();
  if (!kind && roots.length === 0) return undefined;
  const where = inScratch ? ' in the scratch space' : under ? ` under ${roots.join(' or ')}` : '';
  const excludesRoots = !isReadOnly && !inScratch && roots.length > 0 && kind !== 'file';
  return { words: `${kind ? `an existing ${kind}` : 'a path'}${where}`, kind, roots, cwd, excludesRoots };
}

interface RelativePaths {
  /** Where the command starts. */
  readonly cwd: () => string;
  /** Whether a relative `file` or `directory` is looked for in the scratch space, if there is one, and not there. */
  readonly startsInScratch: boolean;
}

/** What the values are for. */
interface Use {
  /** Paths are left for each host to judge. */
  readonly isRemote?: boolean;
  readonly isReadOnly?: boolean;
}

function toParameter(
  entry: ParameterConfig,
  config: Config,
  { cwd, startsInScratch }: RelativePaths,
  { isRemote = false, isReadOnly = true }: Use,
  report: Report,
): Parameter {
  const { tmpDir } = config;
  const type = valueType(entry);
  const textRules = [TEXT_RULES[type], validatorRule(entry.validator, report)].filter((rule) => rule !== undefined);
  const path = pathRuleOf(entry, tmpDir, cwd, isReadOnly);
  const needsScratch = (type === 'tmpFile' || type === 'tmpDir') && !tmpDir;

  const check = async (sent: Scalar) => {
    const value = type === 'date' ? (dayOf(String(sent)) ?? sent) : sent;
    if (needsScratch) throw new UserError('needs the scratch space, which is off (the gateway has no tmpDir)');
    const broken = textRules.find((rule) => !rule.holds(String(value)));
    if (broken) throw new UserError(`must be ${broken.words}`);
    if (isRemote) return value;
    const given = String(value);
    const isInScratch = startsInScratch && tmpDir && path?.roots.length === 0 && given !== '' && !isAbsolute(given);
    const checked = path ? await checkPath(isInScratch ? `${tmpDir}/${given}` : given, path) : value;
    await refuseOwnFile(String(checked), type, cwd, config);
    return checked;
  };
  const rules = [...textRules, ...(path ? [path] : [])].map((rule) => rule.words);
  const { description, required, min, max, maxLength, maxItems, secret } = entry;
  return {
    type: entry.type === 'array' ? 'array' : schemaType(type),
    items: entry.type === 'array' ? schemaType(type) : undefined,
    description,
    required,
    default: entry.default,
    enum: entry.enum,
    min,
    max,
    maxLength,
    maxItems,
    secret,
    rules,
    keepsDigits: true,
    split: entry.split,
    check: rules.length > 0 ? check : undefined,
    suggest: path?.roots.length && !isRemote ? (prefix) => suggestPaths(prefix, path) : undefined,
  };
}

/** Warns of a parameter that will refuse values which its author means it to take. */
function warnOfRefusals(entry: ParameterConfig, { tmpDir, isInclude }: Config, warn: Report): void {
  const key = entry.type === 'array' ? 'items' : 'type';
  const type = entry[key];
  if ((type === 'tmpFile' || type === 'tmpDir') && !tmpDir && !isInclude) {
    warn(key, `type ${type} refuses every value while there is no scratch space; set "tmpDir", or pass --tmpdir`);
  }
  const character = type === 'word' && entry.validator && characterBeyondWord(entry.validator);
  if (character) {
    const allowed = JSON.stringify(character);
    warn(
      'validator',
      `the validator allows ${allowed}, but type word takes only ASCII letters and digits; write "type: string"`,
    );
  }
}

export function declaredParameters(
  entries: readonly ParameterConfig[],
  scope: EntryScope,
  workingDir?: string,
  use: Use = {},
): Parameters {
  const cwd = () => workingDir ?? scope.defaultDirectory;
  return Object.fromEntries(
    entries.map((entry, index) => {
      const report: Report = (key, message) => scope.report('error', ['parameters', index, key], message);
      warnOfRefusals(entry, scope.config, (key, message) =>
        scope.report('warning', ['parameters', index, key], message),
      );
      return [entry.name, toParameter(entry, scope.config, { cwd, startsInScratch: !workingDir }, use, report)];
    }),
  );
}
