// Prints the least point of P-256 with x above 0, and 1000 times that point.
package main

import (
	"fmt"

	"example/kernel/p256"
)

func main() {
	thousand := [32]byte{30: 0x03, 31: 0xe8}
	for point := (p256.Point{0: 2, 32: 1}); ; point[32]++ {
		if product, err := p256.Multiply(point, thousand); err == nil {
			fmt.Printf("%x\n%x\n", point, product)
			return
		}
	}
}
