//! Answers each line `OPERATION,HEX,HEX` with the result in hexadecimal, or with the error.

use alt_bn128::*;

fn answer(operation: &str, a: &[u8], b: &[u8]) -> Result<Vec<u8>, Error> {
    Ok(match operation {
        "add" => ethereum::add(a)?.into(),
        "mul" => ethereum::mul(a)?.into(),
        "pairing" => ethereum::pairing(a)?.into(),
        "pairing_scaled" => {
            let e = pairing_scaled(&G1::from_bytes(a)?, &G2::from_bytes(b)?);
            e.to_bytes().into()
        }
        "hash_to_g1" => hash::hash_to_g1(a, b).to_bytes().into(),
        "hash_to_g2" => hash::hash_to_g2(a, b).to_bytes().into(),
        "encode_to_g1" => hash::encode_to_g1(a, b).to_bytes().into(),
        "encode_to_g2" => hash::encode_to_g2(a, b).to_bytes().into(),
        _ => panic!("no operation is named {operation}"),
    })
}

fn unhex(text: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(&text[at..at + 2], 16).unwrap();
    (0..text.len()).step_by(2).map(byte).collect()
}

fn main() {
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let words: Vec<_> = line.split(',').collect();
        match answer(words[0], &unhex(words[1]), &unhex(words[2])) {
            Ok(bytes) => bytes.iter().for_each(|byte| print!("{byte:02x}")),
            Err(error) => print!("{error:?}"),
        }
        println!();
    }
}
