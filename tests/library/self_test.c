/* The emitted demo without its timing, which is slow under an emulator. Define PREFIX. */
#include <stdio.h>

#define PASTED(prefix, name) prefix##_##name
#define PREFIXED(prefix, name) PASTED(prefix, name)

int main(void)
{
    if (!PREFIXED(PREFIX, self_test)())
        return 1;
    printf("passed on %s\n", PREFIXED(PREFIX, backend)());
    return 0;
}
