#include "tests/gpu/simulator/device/grid.h"

#include "tests/gpu/simulator/device/device.h"

#include <stdlib.h>
#include <sys/random.h>

/* Visits 0 to count - 1, from `first` by `stride`. */
typedef struct {
    u64 count, first, stride;
} Order;

typedef struct {
    const Kernel *kernel;
    Block block;
    u32 thread_count;
    Order warps, lanes;
    Thread threads[MOST_BLOCK_THREADS];
} Launch;

static u64 common_divisor(u64 a, u64 b)
{
    return b ? common_divisor(b, a % b) : a;
}

static Order order_of(u64 count, bool shuffles)
{
    u64 random[2];

    if (!shuffles)
        return (Order){count, 0, 1};
    simulator_require(getrandom(random, sizeof random, 0) == sizeof random, "getrandom works");
    Order order = {count, random[0] % count, random[1] % count};
    while (common_divisor(order.stride, count) != 1)
        order.stride++;
    return order;
}

static u64 order_next(const Order *self, u64 at)
{
    at += self->stride;
    return at < self->count ? at : at - self->count;
}

static u64 volume(Triple size)
{
    return (u64)size.x * size.y * size.z;
}

static Triple place_in(Triple size, u64 index)
{
    if (index < size.x)
        return (Triple){(u32)index, 0, 0};
    return (Triple){(u32)(index % size.x), (u32)(index / size.x % size.y),
                    (u32)(index / size.x / size.y)};
}

/* Lets the lanes that wait for one another go on, each seeing what all have brought. */
static bool release_lanes(Block *block, Thread *lanes, u32 count)
{
    block->lanes_met = 0;
    for (u32 lane = 0; lane < count; lane++) {
        if (lanes[lane].status != THREAD_AT_WARP)
            continue;
        block->lanes_met |= 1U << lane;
        block->offers[lane] = lanes[lane].offer;
        lanes[lane].status = THREAD_READY;
    }
    return block->lanes_met;
}

/* Until each lane has ended or is at the block's barrier. Gives a bit for each Status met. */
static u32 run_warp(Launch *self, u32 first)
{
    Thread *lanes = &self->threads[first];
    u32 left = self->thread_count - first, count = left < WARP_SIZE ? left : WARP_SIZE, met = 0;

    for (u32 lane = 0; lane < count; lane++)
        if (lanes[lane].status == THREAD_AT_BARRIER)
            lanes[lane].status = THREAD_READY;
    do {
        u64 lane = self->lanes.first;
        for (u32 turn = 0; turn < WARP_SIZE; turn++, lane = order_next(&self->lanes, lane)) {
            if (lane >= count || lanes[lane].status != THREAD_READY)
                continue;
            lanes[lane].status = self->kernel->run(&lanes[lane]);
            met |= 1U << lanes[lane].status;
        }
    } while (met & 1U << THREAD_AT_WARP && release_lanes(&self->block, lanes, count));
    return met;
}

static bool run_block(Launch *self)
{
    u32 met;

    for (u32 i = 0; i < self->thread_count; i++) {
        self->threads[i].status = THREAD_READY;
        self->threads[i].resume = 0;
    }
    do {
        u64 warp = self->warps.first;
        met = 0;
        for (u64 turn = 0; turn < self->warps.count; turn++, warp = order_next(&self->warps, warp))
            met |= run_warp(self, (u32)warp * WARP_SIZE);
        if (met & 1U << THREAD_TRAPPED)
            return false;
    } while (met & 1U << THREAD_AT_BARRIER);
    return true;
}

static char *frames_of(size_t bytes)
{
    static char *frames;
    static size_t room;

    if (bytes >= room) {
        free(frames);
        room = bytes + 1;
        frames = malloc(room);
        simulator_require(frames, "there is memory for the registers");
    }
    return frames;
}

bool grid_run(const Kernel *kernel, Triple blocks, Triple threads, char **parameters)
{
    static _Alignas(128) char shared[MOST_SHARED_BYTES];
    static Launch launch;
    bool shuffles = simulator_is_set("SIMULATOR_SHUFFLE");
    char *frames = frames_of(volume(threads) * kernel->frame_bytes);

    launch.kernel = kernel;
    launch.block =
        (Block){.ntid = threads, .nctaid = blocks, .shared = shared, .parameters = parameters};
    launch.thread_count = (u32)volume(threads);
    launch.warps = order_of((launch.thread_count + WARP_SIZE - 1) / WARP_SIZE, shuffles);
    launch.lanes = order_of(WARP_SIZE, shuffles);
    for (u32 i = 0; i < launch.thread_count; i++)
        launch.threads[i] = (Thread){.tid = place_in(threads, i),
                                     .laneid = i % WARP_SIZE,
                                     .block = &launch.block,
                                     .frame = frames + i * kernel->frame_bytes};

    Order order = order_of(volume(blocks), shuffles);
    for (u64 turn = 0, at = order.first; turn < order.count; turn++, at = order_next(&order, at)) {
        launch.block.ctaid = place_in(blocks, at);
        if (!run_block(&launch))
            return false;
    }
    return true;
}
