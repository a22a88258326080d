/* For each count on standard input: the nanoseconds of that many pairings, and the last value. */
#define _POSIX_C_SOURCE 199309L
#include <stdio.h>
#include <time.h>

#include "bn.h"

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(void)
{
    bn_g1 p;
    bn_g2 q;
    bn_gt e;
    uint8_t bytes[BN_GT_BYTES];

    bn_g1_generator(&p);
    bn_g2_generator(&q);
    for (int count; scanf("%d", &count) == 1;) {
        bn_pairing(&e, &p, &q);
        const long long start = now();
        for (int i = 0; i < count; i++)
            bn_pairing(&e, &p, &q);
        printf("%lld %s ", now() - start, bn_backend());
        bn_gt_to_bytes(bytes, &e);
        for (size_t i = 0; i < sizeof bytes; i++)
            printf("%02x", bytes[i]);
        printf("\n");
        fflush(stdout);
    }
    return 0;
}
