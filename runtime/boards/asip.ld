/* The simulator's memories. */
MEMORY
{
    PROGRAM (rx) : ORIGIN = 0x00000000, LENGTH = 2M
    DATA (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
