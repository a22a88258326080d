// Two modules in one program, each on two goroutines.
package main

import (
	"fmt"

	"bngen.invalid/alt_bn128"
	"bngen.invalid/toy"
)

func main() {
	verdicts := make(chan bool)
	for range 2 {
		go func() { verdicts <- alt_bn128.SelfTest() }()
		go func() { verdicts <- toy.SelfTest() }()
	}
	for range 4 {
		fmt.Println(<-verdicts)
	}
}
