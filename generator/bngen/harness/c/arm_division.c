/* At -O0, clang leaves divisions of lengths to its runtime in the A32 encoding. Like that
 * runtime's, these take variable time, so a division of a secret would show in a trace. */
unsigned __aeabi_uidiv(unsigned a, unsigned b);
int __aeabi_idiv(int a, int b);

#if defined(__arm__) && !defined(__thumb__) && !defined(__OPTIMIZE__)
unsigned __aeabi_uidiv(unsigned a, unsigned b)
{
    unsigned quotient = 0;
    for (int bit = 31; bit >= 0; bit--) {
        if (a >> bit >= b) {
            a -= b << bit;
            quotient |= 1u << bit;
        }
    }
    return quotient;
}

int __aeabi_idiv(int a, int b)
{
    const int size = (int)__aeabi_uidiv((unsigned)(a < 0 ? -a : a), (unsigned)(b < 0 ? -b : b));
    return (a < 0) != (b < 0) ? -size : size;
}
#endif
