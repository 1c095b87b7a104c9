// Writes the types of a config file, as config/sysgate.schema.json describes it, for the type checker.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compile } from 'json-schema-to-typescript';
import { readJson, root } from './project.js';

function simplified(key, value) {
  // `x-` keys would let any key through, and a list's least length would make it a tuple.
  if (key === 'patternProperties' || key === 'minItems') return undefined;
  // The library reads "a string, or a mapping" as both at once, unless it is spelled as a choice.
  if (value?.properties && Array.isArray(value.type))
    return { anyOf: [{ type: 'string' }, { ...value, type: 'object' }] };
  return value;
}

const schema = JSON.parse(JSON.stringify(readJson('config/sysgate.schema.json'), simplified));
const types = await compile({ ...schema, title: 'File' }, 'File', {
  bannerComment: '// Written by scripts/schema-types.js. To change it, edit config/sysgate.schema.json.',
  unreachableDefinitions: true,
});
writeFileSync(join(root, 'src/config/schema.generated.d.ts'), types);
