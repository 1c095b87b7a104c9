/** A Node program that swaps the path in its first argument with the link in its second, until its stdin closes. */
export const LINK_SWAPPER = `
const { renameSync } = require('node:fs');
const [path, link] = process.argv.slice(1);
const aside = path + '.aside';
process.stdin.on('end', () => process.exit()).resume();
console.log('swapping');
const pause = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.random() * 8);
(function swap() {
  renameSync(path, aside); renameSync(link, path);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  renameSync(path, link); renameSync(aside, path);
  pause();
  setImmediate(swap);
})();`;
