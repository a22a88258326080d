use alt_bn128::bls::min_sig::{PublicKey, Signature};
use alt_bn128::bls::SecretKey;
use alt_bn128::{pairing, Error, Fr, G1, G2};

fn main() -> Result<(), Error> {
    let (p, q, k) = (G1::generator(), G2::generator(), Fr::from(42));
    println!(
        "bilinear: {}",
        pairing(&(p * k), &q) == pairing(&p, &q).pow(&k)
    );

    // A real key needs 32 bytes from the system's random generator.
    let secret = SecretKey::generate(b"an example, and no secret at all", b"")?;
    let key = PublicKey::new(&secret);
    let sent = Signature::new(&secret, b"hello").to_bytes();

    let signature = Signature::from_bytes(&sent)?;
    println!("signed hello: {}", key.verify(b"hello", &signature));
    println!("signed goodbye: {}", key.verify(b"goodbye", &signature));
    Ok(())
}
