/* Runs one operation of the library c.c, for limits.py: once under Callgrind; or timed; or for a
 * second, printing where a timer finds it. */
#define _GNU_SOURCE
#include "c.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

enum { N = 256, LEN = (BITS + 7) / 8 };

static c_point a[N], b[N], r[N];
static uint8_t k[N * LEN];
#ifdef C_KUMMER_BYTES
static c_kummer surface[N], images[N];
#endif

__attribute__((noinline)) void profiled(void)
{
    OPERATION;
}

/* A chain of dependent additions takes one cycle for each. */
__attribute__((noinline)) static void additions(void)
{
    for (unsigned long i = 0, x = 1; i < 1000; i++)
        __asm__ volatile(".rept 100\n add %0, %0\n .endr" : "+r"(x));
}

static double least(double best, void (*run)(void))
{
    struct timespec start, end;
    double taken;

    clock_gettime(CLOCK_MONOTONIC, &start);
    run();
    clock_gettime(CLOCK_MONOTONIC, &end);
    taken = (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
    return taken < best ? taken : best;
}

enum { SAMPLES = 5000 };
static long long samples[SAMPLES];
static volatile sig_atomic_t sampled;

static void interrupted(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    if (sampled < SAMPLES)
        samples[sampled++] = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

static void sample(void)
{
    struct sigaction action = {.sa_sigaction = interrupted, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct itimerval often = {{0, 200}, {0, 200}};

    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &often, NULL);
    while (sampled < SAMPLES)
        profiled();
    for (int i = 0; i < SAMPLES; i++)
        printf("%llx\n", samples[i]);
}

int main(int count, char **arguments)
{
    double time = 1e18, cycles = 1e18;

    for (int i = 0; i < N; i++) {
        c_from_seed(&a[i], (uint64_t)i);
        c_from_seed(&b[i], (uint64_t)(N + i));
#ifdef C_KUMMER_BYTES
        c_to_kummer(&surface[i], &a[i]);
#endif
    }
    for (int round = count > 1 ? atoi(arguments[1]) : 1; round > 0; round--) {
        for (int i = 0; i < N * LEN; i++)
            k[i] = (uint8_t)(i % LEN ? rand() : (rand() % 128 + 128) >> (8 * LEN - BITS));
        time = least(time, profiled);
        cycles = least(cycles, additions);
    }
    if (count > 2 && strcmp(arguments[2], "sample") == 0)
        sample();
    else
        printf("%f\n", time / cycles * 1e5);
    return 0;
}
