#include <stddef.h>
#include <stdint.h>

typedef struct k_thread *k_tid_t;

k_tid_t k_current_get(void);
uint32_t k_uptime_get_32(void);
#if defined(CONFIG_INIT_STACKS) && defined(CONFIG_THREAD_STACK_INFO)
int k_thread_stack_space_get(const struct k_thread *thread, size_t *unused);
#endif
