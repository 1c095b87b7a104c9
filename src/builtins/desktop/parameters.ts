export const optionalText = (description: string) =>
  ({ type: 'string', description, required: false, maxLength: 500 }) as const;
