#include "verify/tally/series.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_MEMBERS = 96,
    SHEET = 8192, /* entries that are mapped at once: whole pages, of any usual size */
    MOST_SHEETS = 400,
    ALIGNMENT = 12,
};

/* Entries are updated in a mapped file, since a pool ends its workers without warning. */
static struct {
    char path[PATH_MAX];
    TallyEntry *next, *end;
    int sheets, generation;
    bool is_full;
    bool is_locked; /* for an interpreter without a global lock */
    double start, spent;
    int thinned;
} process;

double series_clock(void)
{
    struct timespec now;

    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void series_start(const char *path)
{
    (void)snprintf(process.path, sizeof process.path, "%s", path);
    process.next = process.end = NULL;
    process.sheets = process.thinned = 0;
    process.is_full = false;
    process.start = series_clock();
    process.spent = 0;
}

void series_stop(void)
{
    process.generation++;
    process.is_locked = false;
}

Series *series_new(uint64_t id, bool is_pooled)
{
    Series *self = calloc(1, sizeof *self);

    if (self) {
        self->id = id;
        self->generation = process.generation;
        self->is_pooled = is_pooled;
    }
    return self;
}

double series_seconds(void)
{
    return process.spent;
}

/* The disk is claimed first: a write to a page that finds none would end the program. */
static bool map_sheet(void)
{
    const size_t size = SHEET * sizeof(TallyEntry);
    off_t offset = (off_t)size * process.sheets;
    int file = open(process.path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void *sheet = MAP_FAILED;

    if (file < 0)
        return false;
    if (process.sheets < MOST_SHEETS && posix_fallocate(file, offset, (off_t)size) == 0)
        sheet = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
    (void)close(file);
    if (sheet == MAP_FAILED)
        return false;
    process.sheets++;
    process.next = sheet;
    process.end = process.next + SHEET;
    return true;
}

static TallyEntry *new_entry(void)
{
    while (__atomic_test_and_set(&process.is_locked, __ATOMIC_ACQUIRE))
        continue;
    process.is_full = process.is_full || (process.next == process.end && !map_sheet());
    TallyEntry *entry = process.is_full ? NULL : process.next++;
    __atomic_clear(&process.is_locked, __ATOMIC_RELEASE);
    return entry;
}

Part *series_part(Series *self, uint64_t path, bool is_member)
{
    size_t slot = path % SERIES_SLOTS;

    path |= 1;
    while (self->parts[slot].path && self->parts[slot].path != path)
        slot = (slot + 1) % SERIES_SLOTS;
    if (!self->parts[slot].path) {
        if (self->part_count >= (is_member ? MOST_MEMBERS : SERIES_SLOTS * 3 / 4))
            return NULL;
        self->part_count++;
        self->parts[slot].path = path;
    }
    return &self->parts[slot];
}

/* A fresh result took at least as long to make as it takes to read. An argument may be far larger
 * than the call's work on it, so those that prove so share a part of the program's own time. */
static double credit(const Part *self, const Call *call)
{
    double program = series_clock() - process.start - process.spent;
    double allowed = *call->argument ? 0.3 * program + 0.5 : program + 2;

    return allowed / (self->is_thinned ? process.thinned : 1) - self->spent;
}

static uint64_t block_size(const Call *call)
{
    return call->series->is_pooled ? 1 : tally_block_size(call->number);
}

/* Rounder blocks need less credit, so two runs that are both short of it keep much the same. */
bool part_affords(Part *self, const Call *call, TallyEntry *entry, double seconds)
{
    uint64_t size = block_size(call);
    int roundness = __builtin_ctzll(call->number / size | 1 << ALIGNMENT);
    double reserve = self->is_thinned ? 1 + ALIGNMENT - roundness : 1;

    if (seconds * (double)size * reserve <= credit(self, call))
        return true;
    process.thinned += !self->is_thinned;
    self->is_thinned = entry->is_skipped = true;
    return false;
}

TallyEntry *part_begin(Part *self, const Call *call)
{
    uint64_t block = call->number & ~(block_size(call) - 1);
    TallyEntry *entry = self->entry;

    if (call->series->generation != process.generation)
        return NULL;
    if (!entry || entry->block != block || call->series->is_pooled) {
        self->entry = entry = new_entry();
        if (!entry)
            return NULL;
        *entry = (TallyEntry){.series = call->series->id, .part = self->path, .block = block};
        memcpy(entry->argument, call->argument,
               strnlen(call->argument, sizeof entry->argument - 1));
        if (self->latest > 0)
            (void)part_affords(self, call, entry, self->latest);
    }
    entry->calls++;
    entry->saved += call->is_saved;
    return entry->is_skipped ? NULL : entry;
}

void part_charge(Part *self, double seconds)
{
    /* One slow call may only mean that the process was not running. */
    self->latest = self->latest > 0 && seconds > 2 * self->latest ? 2 * self->latest : seconds;
    self->spent += seconds;
    process.spent += seconds;
}
