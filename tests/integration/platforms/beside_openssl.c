/* Prints 1/7 by the library and by OpenSSL, modulo the prime that is its argument. */
#ifdef OURS_FIRST
#include "bn.h"
#endif
#include <openssl/bn.h>
#include <stdio.h>

#include "bn.h"

int main(int argc, char **argv)
{
    uint8_t bytes[20] = {7};
    BIGNUM *p = NULL, *seven = BN_bin2bn(bytes, 1, NULL);
    bn_fp a;

    if (argc != 2 || !BN_dec2bn(&p, argv[1]))
        return 2;
    bn_fp_from_bytes_reduced(&a, bytes, 1);
    bn_fp_inv(&a, &a);
    bn_fp_to_bytes(bytes, &a);
    puts(BN_bn2hex(BN_bin2bn(bytes, sizeof bytes, NULL)));
    puts(BN_bn2hex(BN_mod_inverse(NULL, seven, p, BN_CTX_new())));
    return 0;
}
