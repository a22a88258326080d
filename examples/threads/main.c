/* Three libraries in one program: two curves, and one of them again for another target. Threads
 * start together and race into each library's first call, which needs no lock and no set-up. */
#define _POSIX_C_SOURCE 200112L
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "bn254n.h"
#include "eth.h"
#include "eth_portable.h"

enum { LIBRARIES = 3, THREADS = 2 * LIBRARIES };

static pthread_barrier_t start;

/* Writes the pairing of the generators, in ETH_GT_BYTES: both curves have 254 bits. */
#define PAIRING(c) \
    static void *c##_thread(void *out) \
    { \
        c##_g1 p; \
        c##_g2 q; \
        c##_gt e; \
        pthread_barrier_wait(&start); \
        c##_g1_generator(&p); \
        c##_g2_generator(&q); \
        c##_pairing_scaled(&e, &p, &q); \
        c##_gt_to_bytes(out, &e); \
        return c##_self_test() ? out : NULL; \
    }
PAIRING(eth)
PAIRING(eth_portable)
PAIRING(bn254n)

int main(void)
{
    void *(*const work[LIBRARIES])(void *) = {eth_thread, eth_portable_thread, bn254n_thread};
    static uint8_t values[THREADS][ETH_GT_BYTES];
    pthread_t threads[THREADS];
    bool right = true;

    pthread_barrier_init(&start, NULL, THREADS);
    for (int j = 0; j < THREADS; j++)
        if (pthread_create(&threads[j], NULL, work[j % LIBRARIES], values[j]) != 0)
            return 1;
    for (int j = 0; j < THREADS; j++) {
        void *result;
        right &= pthread_join(threads[j], &result) == 0 && result != NULL;
        right &= memcmp(values[j], values[j % LIBRARIES], ETH_GT_BYTES) == 0;
    }
    right &= memcmp(values[0], values[1], ETH_GT_BYTES) == 0;
    right &= memcmp(values[0], values[2], ETH_GT_BYTES) != 0;
    printf("alt_bn128 on %s and on %s, and bn254n on %s: %s\n", eth_backend(),
           eth_portable_backend(), bn254n_backend(), right ? "right" : "WRONG");
    return !right;
}
