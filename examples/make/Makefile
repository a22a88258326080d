# make            builds app with the vendored library in LIBRARY
# make installed  builds it with an installed library, through pkg-config
# make fresh      fails if the vendored library is stale; only this needs bngen

LIBRARY ?= ../../generated/alt_bn128
CFLAGS ?= -O2

.PHONY: fresh clean FORCE

app: ../app/main.c build/libalt_bn128.a
	$(CC) $(CFLAGS) -I"$(LIBRARY)" $(LDFLAGS) -o $@ $^

# The library's Makefile knows what to rebuild. BUILD keeps its objects out of the vendored folder.
build/libalt_bn128.a: FORCE
	$(MAKE) -C "$(LIBRARY)" BUILD="$(CURDIR)/build" CC="$(CC)" CFLAGS="$(CFLAGS)"

installed: ../app/main.c
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $< $(shell pkg-config --cflags --libs alt_bn128)

fresh:
	bngen regenerate "$(LIBRARY)" --check

clean:
	rm -rf app installed build
