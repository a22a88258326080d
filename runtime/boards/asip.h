/* The simulator's peripheral. An access waits until the coprocessor is idle. */
#ifndef ASIP_H
#define ASIP_H

#include <stdint.h>

typedef struct {
    int32_t input;   /* the next byte of standard input, or -1 */
    uint32_t output; /* a byte for standard output */
    uint32_t exit;   /* ends the simulation, with this status */
    /* Counts since reset, modulo 2^32: all cycles, the coprocessor's, and its multiplier's. */
    uint32_t cycles, busy_cycles, multiplier_cycles;
    uint32_t trace; /* a digest of every cycle's addresses since it was last read */
} asip_peripheral;

#define ASIP_PERIPHERAL ((volatile asip_peripheral *)0x40000000)

#endif
