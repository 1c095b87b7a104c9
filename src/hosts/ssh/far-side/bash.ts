/** Bash source as it is written. Only `${` needs a backslash before it. */
export const bash = (parts: TemplateStringsArray, ...values: readonly unknown[]): string =>
  String.raw({ raw: parts.raw.map((part) => part.replaceAll('\\${', '${')) }, ...values);
