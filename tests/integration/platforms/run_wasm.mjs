// Runs the module's main. It is given board_write, and no other import.
import { readFileSync } from "node:fs";

let output = "";
function board_write(address, length) {
  output += Buffer.from(instance.exports.memory.buffer, address, length).toString();
  return length;
}
const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const instance = new WebAssembly.Instance(module, { env: { board_write } });
process.exitCode = instance.exports.main();
process.stdout.write(output);
