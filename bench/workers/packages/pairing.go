// As pairing.c, through the module.
package main

import (
	"fmt"
	"time"

	"bngen.invalid/bn"
)

func main() {
	p, q := new(bn.G1).SetGenerator(), new(bn.G2).SetGenerator()
	for {
		var count int
		if _, err := fmt.Scanln(&count); err != nil {
			return
		}
		e := bn.Pairing(p, q)
		start := time.Now()
		for range count {
			e = bn.Pairing(p, q)
		}
		fmt.Println(time.Since(start).Nanoseconds(), bn.Backend(), e)
	}
}
