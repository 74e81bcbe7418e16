/* Finds the specimens in two statements that are counterparts: the smallest parts that differ. */
#ifndef NUMLIFT_VERIFY_CHANGES_DIFFERENCES_H
#define NUMLIFT_VERIFY_CHANGES_DIFFERENCES_H

#include "base/string_set.h"
#include "verify/changes/specimens.h"

/* `forms` has, by side, the canonical form of each expression in a file's changed statements. */
void differences_add(Specimens *specimens, const Node *old, const Node *new,
                     const StringSet forms[2]);

/* For two expressions, either of which may be NULL. A variable that was renamed is the same. */
bool is_same_expression(const Node *old, const Node *new);
/* Whether it makes room for values, or copies some, and may rightly be overwritten unread. */
bool is_buffer(const Node *value);

#endif
