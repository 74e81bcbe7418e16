/* What a survey of the project needs of the analysis of one file. */
#ifndef NUMLIFT_ANALYSIS_LOCATION_FIXED_POINT_H
#define NUMLIFT_ANALYSIS_LOCATION_FIXED_POINT_H

#include "rewrite/analysis/location/parts.h"

/* Each round carries a value at least one call further, or once more round a loop. */
enum { MAX_ROUNDS = 64 };

FileParts *file_parts_new(Arena *arena, const Module *module);
bool part_is_due(const Part *part, Guessing phase);

/* It reads nothing that following changes. */
LocationAnalysis *location_analysis_new(ProjectLocations *survey, Module *module, FileParts *file,
                                        const LocationOptions *options);
/* `function` is NULL for the rest of the file. */
void follow_part(LocationAnalysis *self, Part *part, Node *function);
/* The functions in the tree that are due, and that overlap the span. */
void follow_functions(LocationAnalysis *self, Span span);

#endif
