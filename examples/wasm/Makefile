# make  builds the library for WebAssembly, and runs it under Node

LIBRARY ?= ../../generated/alt_bn128
BUILD ?= build
CLANG ?= $(if $(shell command -v clang-19),clang-19,clang)
NODE ?= node
CFLAGS ?= -O2 -Wall -Wextra

EXPORTS := self_test backend g1_generator g2_generator g1_mul g2_mul pairing gt_to_bytes

.PHONY: run clean

run: $(BUILD)/alt_bn128.wasm
	$(NODE) pairing.mjs $<

# Bulk memory makes instructions of memcpy and memset, so the module imports nothing.
# With the stack first in memory, an overflow traps and cannot reach the constants.
$(BUILD)/alt_bn128.wasm: $(wildcard $(LIBRARY)/*.[ch])
	@mkdir -p $(BUILD)
	$(CLANG) --target=wasm32 -mbulk-memory -ffreestanding -nostdlib $(CFLAGS) $(LIBRARY)/*.c \
		-Wl,--no-entry,--stack-first,-z,stack-size=65536 $(EXPORTS:%=-Wl,--export=alt_bn128_%) -o $@

clean:
	rm -f $(BUILD)/alt_bn128.wasm
