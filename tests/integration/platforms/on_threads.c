/* Runs a call on a thread with the default stack, and again on a painted one to measure it. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { paint = 0xa5 };
static _Alignas(4096) unsigned char stack[1 << 19];
static void (*pending)(void);

static void *run_pending(void *unused)
{
    pending();
    return unused;
}

static void run_thread(const pthread_attr_t *attributes)
{
    pthread_t thread;
    if (pthread_create(&thread, attributes, run_pending, NULL) || pthread_join(thread, NULL))
        abort();
}

void on_threads(const char *name, void (*call)(void))
{
    pthread_attr_t attributes;
    size_t clean = 0;

    pending = call;
    memset(stack, paint, sizeof stack);
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, sizeof stack);
    run_thread(&attributes);
    while (stack[clean] == paint)
        clean++;
    fprintf(stderr, "%s %zu\n", name, sizeof stack - clean);
    run_thread(NULL);
}
