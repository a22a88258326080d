//! As pairing.c, through the crate.

use std::hint::black_box;
use std::time::Instant;

fn main() {
    let (p, q) = (bn::G1::generator(), bn::G2::generator());
    for line in std::io::stdin().lines() {
        let count: u32 = line.unwrap().parse().unwrap();
        let mut e = bn::pairing(&p, &q);
        let start = Instant::now();
        for _ in 0..count {
            e = black_box(bn::pairing(&p, &q));
        }
        let time = start.elapsed().as_nanos();
        let value = e.to_bytes().map(|byte| format!("{byte:02x}")).concat();
        println!("{time} {} {value}", bn::backend());
    }
}
