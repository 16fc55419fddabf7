/* The cycles from the start of one instruction to that of the next, where none waits for another.
 * limits.py names it as INSTRUCTION, with \r for a register's number. */
#include <stdio.h>
#include <time.h>

#define TIME(best, text, ...)                                                              \
    do {                                                                                   \
        struct timespec start, end;                                                        \
        long taken;                                                                        \
                                                                                           \
        clock_gettime(CLOCK_MONOTONIC, &start);                                            \
        for (int i = 0; i < 1000; i++)                                                     \
            __asm__ volatile(".rept 10\n.irp r, 8, 9, 10, 11, 12, 13, 14, 15\n" text       \
                             "\n.endr\n.endr" ::: "cc", __VA_ARGS__);                      \
        clock_gettime(CLOCK_MONOTONIC, &end);                                              \
        taken = (end.tv_sec - start.tv_sec) * 1000000000 + (end.tv_nsec - start.tv_nsec);  \
        best = best && best < taken ? best : taken;                                        \
    } while (0)
#define EIGHT(x) x "8", x "9", x "10", x "11", x "12", x "13", x "14", x "15"

int main(void)
{
    long time = 0, cycles = 0;

    for (int round = 0; round < 500; round++) {
        TIME(time, INSTRUCTION, "rax", "rdx", EIGHT("r"), EIGHT("xmm"));
        TIME(cycles, "add %%rax, %%rax", "rax");
    }
    printf("%f\n", (double)time / (double)cycles);
    return 0;
}
