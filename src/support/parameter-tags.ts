// `env` and `workingDir` may hold braces that are meant for a program, as in DOCKER_FORMAT: "{{.Names}}". So they are
// templates only where a tag names one of the tool's parameters.

const NAMING_TAG = /(?<!\\)\{\{[{~-]?\s*(?:(?:#if|#unless|#each|json)\s+)?\$?\.?(\w+)\s*[~-]?\}\}/g;

type Parameters = readonly { readonly name: string }[];

/** Each tag that names a parameter, and where it starts. */
export function parameterTags(text: string, parameters: Parameters): { name: string; at: number; tag: string }[] {
  return [...text.matchAll(NAMING_TAG)]
    .map(({ 0: tag, 1: name = '', index }) => ({ name, at: index, tag }))
    .filter((tag) => parameters.some(({ name }) => name === tag.name));
}

/** A path as the folder that no value changes, and the template of the rest, if it has one. */
export function splitAtFirstTag(path: string, parameters: Parameters): [folder: string, rest?: string] {
  const [first] = parameterTags(path, parameters);
  if (!first) return [path];
  const length = path.slice(0, first.at).lastIndexOf('/') + 1;
  return [path.slice(0, length), path.slice(length)];
}
