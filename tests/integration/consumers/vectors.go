// Answers each line OPERATION,HEX,HEX with the result in hexadecimal, or with the error.
package main

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"

	bn "bngen.invalid/alt_bn128"
)

var errorNames = map[error]string{
	bn.ErrLength:        "Length",
	bn.ErrEncoding:      "Encoding",
	bn.ErrNotOnCurve:    "NotOnCurve",
	bn.ErrNotInSubgroup: "NotInSubgroup",
}

func inHex(out any, err error) (any, error) {
	return fmt.Sprintf("%x", out), err
}

func answer(operation string, a, b []byte) (any, error) {
	switch operation {
	case "add":
		return inHex(bn.EVMAdd(a))
	case "mul":
		return inHex(bn.EVMMul(a))
	case "pairing":
		return inHex(bn.EVMPairing(a))
	case "pairing_scaled":
		var p bn.G1
		var q bn.G2
		err := errors.Join(p.UnmarshalBinary(a), q.UnmarshalBinary(b))
		return bn.PairingScaled(&p, &q), err
	case "hash_to_g1":
		return bn.HashToG1(a, b), nil
	case "hash_to_g2":
		return bn.HashToG2(a, b), nil
	case "encode_to_g1":
		return bn.EncodeToG1(a, b), nil
	case "encode_to_g2":
		return bn.EncodeToG2(a, b), nil
	}
	panic("no operation is named " + operation)
}

func unhex(text string) []byte {
	b, err := hex.DecodeString(text)
	if err != nil {
		panic(err)
	}
	return b
}

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.Split(lines.Text(), ",")
		result, err := answer(words[0], unhex(words[1]), unhex(words[2]))
		for reason, name := range errorNames {
			if errors.Is(err, reason) {
				result = name
			}
		}
		fmt.Println(result)
	}
}
