/* Recognises the work that array runtimes do not speed up. */
#ifndef NUMLIFT_ASSESS_GATES_UNSUITED_WORKLOADS_H
#define NUMLIFT_ASSESS_GATES_UNSUITED_WORKLOADS_H

#include "assess/work.h"

typedef struct {
    Module *module;
    bool imports_any;       /* without such a library, no value can be its object */
    unsigned char *origins; /* by node: 0 until asked, else its WorkKind plus one */
    unsigned char *answers; /* by node, for uses_library_answer */
} Origins;

Origins origins_new(Module *module);
/* The library whose work this one call, operator or subscript is; else WORK_OTHER. */
WorkKind library_work_at(Origins *self, const Node *node);
/* A solve, a fit or a sparse product, which outweighs the statements around it. */
bool is_heavy_library_work(const Node *node, WorkKind work);
/* Whether some value in it comes from a prediction, a similarity, or a sparse solve or product. */
bool uses_library_answer(Origins *self, const Node *root);

/* A call that takes text apart, other than to report something or to read numbers. */
bool is_string_work(const Node *node);
/* A loop that takes items from a queue or heap and adds their neighbours. */
bool is_graph_search(const Node *loop);
/* A loop whose every pass makes one element from the one before. */
bool is_recurrence(const Node *loop);

#endif
