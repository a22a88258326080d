// This program checks a pairing and a BLS signature.
package main

import (
	"crypto/rand"
	"fmt"
	"log"

	bn "bngen.invalid/alt_bn128"
)

func main() {
	p, q, k := new(bn.G1).SetGenerator(), new(bn.G2).SetGenerator(), new(bn.Fr).SetUint64(42)
	left, right := bn.Pairing(new(bn.G1).ScalarMult(p, k), q), bn.Pairing(p, q)
	fmt.Println("bilinear:", left.Equal(right.Exp(&right, k)))

	seed := make([]byte, 32)
	rand.Read(seed)
	secret, err := bn.GenerateKey(seed, nil)
	if err != nil {
		log.Fatal(err)
	}
	key, signed := bn.MinSig.PublicKey(secret), bn.MinSig.Sign(secret, []byte("hello"))
	sent := signed.Compress()

	signature, err := new(bn.G1).Decompress(sent[:])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("signed hello:", bn.MinSig.Verify(&key, []byte("hello"), signature))
	fmt.Println("signed goodbye:", bn.MinSig.Verify(&key, []byte("goodbye"), signature))
}
