#include "base/parallel.h"

#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum { MAX_THREADS = 256, STACK_MEGABYTES = 64 };

typedef struct {
    atomic_size_t next;
    size_t count;
    void (*job)(size_t index, void *data);
    void *data;
} Queue;

static void *drain(void *argument)
{
    Queue *queue = argument;

    for (;;) {
        size_t index = atomic_fetch_add(&queue->next, 1);
        if (index >= queue->count)
            return NULL;
        queue->job(index, queue->data);
    }
}

/* On a cluster's node, a job is given far fewer processors than the machine has. */
size_t parallel_width(size_t threads)
{
    cpu_set_t set;

    if (threads)
        return threads;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? (size_t)CPU_COUNT(&set) : 1;
}

/* Under `ulimit -v`, as on many clusters, threads must not take the addresses that data needs. */
static size_t affordable_threads(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return MAX_THREADS;
#ifdef M_ARENA_MAX
    (void)mallopt(M_ARENA_MAX, 1);
#endif
    size_t threads = (limit.rlim_cur >> 20) / 8 / STACK_MEGABYTES;
    return threads < 1 ? 1 : threads < MAX_THREADS ? threads : MAX_THREADS;
}

static size_t start_threads(pthread_t *threads, size_t wanted, Queue *queue)
{
    pthread_attr_t attributes;
    size_t started = 0;

    if (pthread_attr_init(&attributes) != 0)
        return 0;
    (void)pthread_attr_setstacksize(&attributes, (size_t)STACK_MEGABYTES << 20);
    while (started < wanted && pthread_create(&threads[started], &attributes, drain, queue) == 0)
        started++;
    (void)pthread_attr_destroy(&attributes);
    return started;
}

void parallel_for(size_t count, size_t threads, void (*job)(size_t index, void *data), void *data)
{
    Queue queue = {.count = count, .job = job, .data = data};
    pthread_t workers[MAX_THREADS];
    size_t wanted = parallel_width(threads);

    wanted = wanted < count ? wanted : count;
    size_t most = affordable_threads();
    size_t started = start_threads(workers, wanted < most ? wanted : most, &queue);
    for (size_t i = 0; i < started; i++)
        (void)pthread_join(workers[i], NULL);
    /* The caller's own stack is shallow, so it works only if no thread could be had. */
    drain(&queue);
}
