/* Compiles translated modules, and keeps each library beside its source. */
#ifndef NUMLIFT_TESTS_GPU_COMPILER_H
#define NUMLIFT_TESTS_GPU_COMPILER_H

/* Most kernels run for less time than an optimising compiler would take over them. */
typedef enum { TIER_QUICK, TIER_OPTIMISED } Tier;

/* Each gives a handle for dlsym, or NULL. The first only finds what was compiled before. */
void *compiler_find(const char *source, Tier tier);
void *compiler_build(const char *source, Tier tier);

#endif
