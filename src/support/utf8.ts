/** Whether this byte of UTF-8 is inside a character, and not the start of one. */
export const isContinuationByte = (byte = 0): boolean => (byte & 0xc0) === 0x80;
