/* What the gates share. */
#ifndef NUMLIFT_ASSESS_GATES_JUDGING_H
#define NUMLIFT_ASSESS_GATES_JUDGING_H

#include "assess/figures.h"
#include "assess/gates/gates.h"

#define MILLION 1e6

typedef struct {
    Arena *arena;
    const Tally *tally;
    const Premises *premises;
    GpuCounts gpus;
    Judgement *out;
} Judge;

void set_gate(const Judge *self, int gate, GateStatus status, const char *format, ...)
    PRINTF_LIKE(4);
/* Adds a sentence to its reason. */
void add_to_gate(const Judge *self, int gate, const char *format, ...) PRINTF_LIKE(3);
void add_default(const Judge *self, const char *text);

void judge_size(const Judge *self);
void judge_pattern(const Judge *self);
void judge_boundary(const Judge *self);
bool is_boundary_strong(const Judgement *judgement);

#endif
