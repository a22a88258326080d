/* PicoRV32 with the field coprocessor: its entry point, and the simulator's peripheral.
 *
 * The system's load port puts code and data in place, and zeros in .bss, before reset ends.
 */
#include "asip.h"
#include "board.h"

__asm__(".pushsection .start, \"ax\"\n"
        ".globl board_reset\n"
        "board_reset:\n"
        "la sp, board_stack_top\n"
        "call main\n"
        "tail board_exit\n"
        ".popsection");

size_t board_read(void *data, size_t length)
{
    uint8_t *bytes = data;
    size_t count = 0;
    for (int32_t next; count < length && (next = ASIP_PERIPHERAL->input) >= 0; count++)
        bytes[count] = (uint8_t)next;
    return count;
}

size_t board_write(const void *data, size_t length)
{
    const uint8_t *bytes = data;
    for (size_t i = 0; i < length; i++)
        ASIP_PERIPHERAL->output = bytes[i];
    return length;
}

void board_exit(int status)
{
    for (;;)
        ASIP_PERIPHERAL->exit = (uint32_t)status;
}
