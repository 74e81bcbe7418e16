/* A block's threads, as coroutines that take turns from one barrier to the next. */
#include "tests/gpu/simulator/simulator.h"

#include <ucontext.h>

enum { MOST_THREADS = 256, STACK_BYTES = 32 << 10 };

uint3 threadIdx, blockIdx, gridDim;

static ucontext_t scheduler, contexts[MOST_THREADS];
static _Alignas(16) char stacks[MOST_THREADS][STACK_BYTES];
static void (*kernel)(void *);
static void *arguments;
static unsigned finished;

static void run_thread(void)
{
    kernel(arguments);
    finished++;
}

void simulator_barrier(void)
{
    simulator_require(swapcontext(&contexts[threadIdx.x], &scheduler) == 0, "swapcontext works");
}

static void prepare_thread(unsigned thread)
{
    simulator_require(getcontext(&contexts[thread]) == 0, "getcontext works");
    contexts[thread].uc_stack = (stack_t){.ss_sp = stacks[thread], .ss_size = STACK_BYTES};
    contexts[thread].uc_link = &scheduler;
    makecontext(&contexts[thread], run_thread, 0);
}

static void take_turn(unsigned thread)
{
    threadIdx.x = thread;
    simulator_require(swapcontext(&scheduler, &contexts[thread]) == 0, "swapcontext works");
}

static void run_block(unsigned threads)
{
    for (unsigned thread = 0; thread < threads; thread++)
        prepare_thread(thread);
    for (finished = 0; !finished;) {
        /* Both orders, so that a missing barrier shows whichever thread writes. */
        for (unsigned turn = 0; turn < threads; turn++)
            take_turn(blockIdx.x % 2 ? threads - 1 - turn : turn);
        simulator_require(!finished || finished == threads, "every thread reaches each barrier");
    }
}

void simulator_launch(unsigned blocks, unsigned threads, cudaStream_t stream, void (*body)(void *),
                      void *data)
{
    if (simulator_fails("launch")) {
        simulator_set_last_error(cudaErrorUnknown);
        return;
    }
    simulator_require(blocks > 0 && threads <= MOST_THREADS, "the grid is one that can run");
    simulator_queue(stream, simulator_current());
    simulator_expose(simulator_current());
    kernel = body;
    arguments = data;
    gridDim.x = blocks;
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++)
        run_block(threads);
    simulator_expose(NO_GPU);
}
