# make  generates three libraries, and runs them at once in one program

BNGEN ?= bngen
CFLAGS ?= -O2
# The targets of the two fast libraries.
TARGETS ?= auto
PREFIXES = eth eth_portable bn254n

eth_OPTIONS = alt_bn128 $(TARGETS:%=--target %)
eth_portable_OPTIONS = alt_bn128 --target c32
bn254n_OPTIONS = bn254n $(TARGETS:%=--target %)

.PHONY: run sources clean

run: build/threads
	build/threads

sources: $(PREFIXES:%=build/%/manifest.json)

build/%/manifest.json:
	$(BNGEN) generate $($*_OPTIONS) --prefix $* -o build/$*

build/lib%.a: build/%/manifest.json
	$(MAKE) -C build/$* CFLAGS="$(CFLAGS)"
	cp build/$*/lib$*.a $@

build/threads: main.c $(PREFIXES:%=build/lib%.a) | sources
	$(CC) $(CFLAGS) -pthread $(PREFIXES:%=-Ibuild/%) $(LDFLAGS) -o $@ $^

clean:
	rm -rf build
