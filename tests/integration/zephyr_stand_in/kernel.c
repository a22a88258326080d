/* One thread, on a painted stack of CONFIG_MAIN_STACK_SIZE bytes, and no clock. */
#include <stdarg.h>
#include <zephyr/kernel.h>
#include <zephyr/sys/printk.h>

#include "board.h"

extern uint32_t board_stack_top[];
#define BOTTOM ((volatile uint32_t *)((uintptr_t)board_stack_top - CONFIG_MAIN_STACK_SIZE))
#define PAINT 0xaaaaaaaau

void board_start(void)
{
    uint32_t *in_use;
    __asm__ volatile("mov %0, sp" : "=r"(in_use));
    for (volatile uint32_t *word = BOTTOM; word < in_use; word++)
        *word = PAINT;
#ifdef CONFIG_HW_STACK_PROTECTION
    __asm__ volatile("msr msplim, %0" : : "r"(BOTTOM));
#endif
}

k_tid_t k_current_get(void)
{
    return NULL;
}

uint32_t k_uptime_get_32(void)
{
    return 0;
}

int k_thread_stack_space_get(const struct k_thread *thread, size_t *unused)
{
    (void)thread;
    for (*unused = 0; BOTTOM[*unused / 4] == PAINT;)
        *unused += 4;
    return 0;
}

static void print_number(unsigned number)
{
    char digit = (char)('0' + number % 10);
    if (number >= 10)
        print_number(number / 10);
    board_write(&digit, 1);
}

/* It knows %u and %s. */
void printk(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (; *format != '\0'; format++) {
        if (*format != '%') {
            board_write(format, 1);
        } else if (*++format == 'u') {
            print_number(va_arg(arguments, unsigned));
        } else {
            for (const char *at = va_arg(arguments, const char *); *at != '\0'; at++)
                board_write(at, 1);
        }
    }
    va_end(arguments);
}
