/* Output through the C library, whose headers some of these builds lack. */
#include <stddef.h>

int putchar(int character);

size_t board_write(const void *data, size_t length)
{
    for (size_t i = 0; i < length; i++)
        putchar(((const unsigned char *)data)[i]);
    return length;
}
