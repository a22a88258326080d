/* The sections of a program for the coprocessor's system. A script given first defines its memories. */
ENTRY(board_reset)

SECTIONS
{
    .text : { KEEP(*(.start)) *(.text .text.*) } > PROGRAM

    /* Data goes at the top and the stack below it, so an overflow leaves the memory and traps.
     * Constants are operands too, and the coprocessor reads only the data memory. */
    board_spare = SIZEOF(.data) + 64 < LENGTH(DATA) ? LENGTH(DATA) - SIZEOF(.data) - 64 : 0;
    board_stack_top = ORIGIN(DATA) + (board_spare & ~63);
    .data board_stack_top : {
        *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*)
        *(.sbss .sbss.* .bss .bss.* COMMON)
    } > DATA
    /DISCARD/ : { *(.eh_frame*) }
}
