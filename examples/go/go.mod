module example

go 1.24

require bngen.invalid/alt_bn128 v0.0.0

replace bngen.invalid/alt_bn128 => ./out/go
