#ifndef NUMLIFT_PRELOAD_LOOKUPS_H
#define NUMLIFT_PRELOAD_LOOKUPS_H

/* For a call on this path that has just failed. Leaves errno as it was. */
__attribute__((visibility("hidden"))) void lookup_failed(int folder, const char *given);

#endif
