/* Edits as data: byte ranges and their replacements, and where an offset goes when they apply. */
#ifndef NUMLIFT_EDIT_EDITS_H
#define NUMLIFT_EDIT_EDITS_H

#include "rewrite/syntax/tree.h"

typedef struct {
    Span span;
    const char *text;
    bool is_code;     /* the text is there to be run, unlike a comment or indentation */
    bool is_preamble; /* an import or definition at the top of the file */
    bool trails;      /* follows a statement, so it cannot share its place with another's edit */
    /* Not 0 for an insertion that several rewrites may each ask for, and that is made once. At one
     * place, those of a lower tier come first. */
    int tier;
    size_t site;   /* whose edit it is */
    size_t order;  /* among insertions at one place */
    Span new_span; /* set by edits_apply */
} Edit;

typedef Vec(Edit) EditList;

bool edits_overlap(EditList edits);
/* Whether the edits of two rewrites cannot be made together. */
bool edits_conflict(EditList a, EditList b);
/* Sorts the edits, which must not conflict, and gives the new text. */
Bytes edits_apply(Arena *arena, Bytes text, EditList edits);

/* These take edits that have been applied. A span grows to cover any edit that cuts into it. */
Span edits_forward(EditList edits, Span span);
/* An offset within an edit's text goes to that edit's start, and is mixed into `salt`. */
uint32_t edits_backward(EditList edits, uint32_t offset, uint64_t *salt);

#endif
