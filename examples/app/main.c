/* The program that each build example links: it signs a message, and verifies the signature. */
#include <stdio.h>

#include "alt_bn128.h"

int main(void)
{
    /* A real key comes from 32 secret random bytes. */
    static const uint8_t seed[32] = {1, 2, 3};
    static const uint8_t message[] = "hello", other[] = "hullo";
    alt_bn128_fr secret;
    alt_bn128_g2 key;
    alt_bn128_g1 signature;

    if (alt_bn128_bls_keygen(&secret, seed, sizeof seed, NULL, 0) != ALT_BN128_OK)
        return 1;
    alt_bn128_bls_g1_public_key(&key, &secret);
    alt_bn128_bls_g1_sign(&signature, &secret, message, sizeof message);

    if (!alt_bn128_bls_g1_verify(&key, message, sizeof message, &signature) ||
        alt_bn128_bls_g1_verify(&key, other, sizeof other, &signature)) {
        fputs("the verdict is wrong\n", stderr);
        return 1;
    }
    printf("the signature verifies on %s\n", alt_bn128_backend());
    return 0;
}
