// Prints e(6P, 7Q) on alt_bn128, and checks that it is e(42P, Q).
import { readFile } from "node:fs/promises";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
const c = instance.exports;

// The caller allocates everything, here in a page of its own. A struct's layout is private,
// so each gets more room than it needs.
const PAGE = 65536, SLOT = 1024, GT_BYTES = 384;
const page = c.memory.grow(1) * PAGE;
const [p, q, e, buffer] = [0, 1, 2, 3].map((slot) => page + slot * SLOT);
const memory = new Uint8Array(c.memory.buffer);

function pairingOfMultiples(a, b) {
  memory.set([a, b], buffer);
  c.alt_bn128_g1_generator(p);
  c.alt_bn128_g2_generator(q);
  c.alt_bn128_g1_mul(p, p, buffer, 1);
  c.alt_bn128_g2_mul(q, q, buffer + 1, 1);
  c.alt_bn128_pairing(e, p, q);
  c.alt_bn128_gt_to_bytes(buffer, e);
  return Buffer.from(memory.subarray(buffer, buffer + GT_BYTES)).toString("hex");
}

function string(address) {
  return new TextDecoder().decode(memory.subarray(address, memory.indexOf(0, address)));
}

if (!c.alt_bn128_self_test()) throw new Error("the self-test failed");
console.log(`the self-test passed on ${string(c.alt_bn128_backend())}`);

const value = pairingOfMultiples(6, 7);
if (value !== pairingOfMultiples(42, 1)) throw new Error("the pairing is not bilinear");
console.log(`e(6P, 7Q) = e(42P, Q) = ${value}`);
