/* One parsed file, its scopes and what each name in it refers to. Everything else that is known
 * about the file hangs from here, and is worked out when first asked for. */
#ifndef NUMLIFT_ANALYSIS_MODULE_H
#define NUMLIFT_ANALYSIS_MODULE_H

#include "rewrite/analysis/source_list.h"
#include "rewrite/syntax/tree.h"

typedef struct Module Module;
typedef struct Scope Scope;

typedef struct Symbol {
    const char *name;
    Scope *scope;
    uint32_t slot;     /* its place in the variables of its frame */
    NodeList mentions; /* reads and bindings alike; both lists are in preorder */
    NodeList bindings;
    bool captured;          /* mentioned by code that runs at some other time */
    bool rebound_elsewhere; /* through `global` or `nonlocal` */
    bool may_be_replaced;   /* see star_imports.h */
    const bool *live;       /* cached by paths.c */
    const NodeList *reads;  /* likewise, by binding, when there are many */
    unsigned list_uses;     /* cached by value_analysis.c */
    unsigned outside_uses;  /* cached by project.c */
} Symbol;

typedef Vec(Symbol *) SymbolList;

struct Scope {
    Module *module;
    Node *node;
    Scope *parent;
    Scope *frame; /* whose statements it runs among: itself, unless it is a comprehension */
    Map symbols;
    SymbolList variables;    /* of a frame, with those of its comprehensions */
    NodeList declarations;   /* of a frame: the names that it binds or declares, in order */
    NodeList returns, loops; /* of a frame, in order */
    StringList star_imports; /* the modules of `from m import *` */
    bool dynamic;            /* locals(), eval() or the like can reach any of its names */
    bool suspends;           /* a generator or coroutine */
    /* Caches of the other analyses. */
    SymbolList *imported;
    struct Flow *flow;
    struct ValueAnalysis *analysis;
    struct Refinements *refinements;
    struct Sharing *sharing;
    struct Summary *summary;
    struct Callers *callers;
    struct Closure *closure;
    struct Contexts *contexts;
    NodeList origins;
    const char *location_id;
    NodeList *alterations;
    enum { MAYBE_HOT, NOT_HOT, SURELY_HOT } called_in_loop;
};

struct Module {
    Arena *arena;
    const char *path;
    Tree *tree;
    Scope *scope;
    const SourceList *project;
    Module *root; /* the one on whose behalf it was read, as an import; or NULL */
    Vec(Scope *) frames;
    Map calls; /* the last name in a callee to NodeList * of the calls */
    NodeList attribute_stores;
    NodeList imports;          /* every N_IMPORTED */
    Map functions;             /* name to NodeList * of the functions and methods defined with it */
    const Node *alters_arrays; /* what sets the shape, dtype or flags of something, or NULL */
    const char *backend;       /* a port's module as the file imports it, or NULL */
    bool is_notebook;          /* the text is a notebook's script: see syntax/cells.h */
    bool has_cells;            /* it is one, or has `# %%` lines: its parts may be run again */
    bool traps_floats;         /* floating-point warnings may be exceptions while it runs */
    /* Caches of the other analyses. */
    Map *spellings;
    struct Answers *answers;
    struct Importers *importers;
    Map attributes; /* see attributes_named */
    Map imported;   /* of a root: a path to the Module * of a file that it imports */
    struct Fields *fields;
    Map bounds;
    int call_depth;
    struct Callee **callees;
    const char **qualified; /* by node; "" for none */
    struct Guesses *guesses;
    struct Heat **heats;   /* by function */
    struct Passes **loops; /* by loop */
    uint32_t *cold_tails;  /* by block */
    struct LocationAnalysis *locations;
    const char *draw_methods; /* see device_methods */
    const char **converters;  /* their names in this file */
    enum { NUMBA_UNKNOWN, NUMBA_USED, NUMBA_UNUSED } numba;
};

/* The error is "LINE: cause". `project` may be NULL. */
Module *module_parse(Arena *arena, SourceText source, const SourceList *project, Error *error);
/* For a tree that was made some other way. */
Module *module_of_tree(Tree *tree, const char *path, const SourceList *project);

/* The same without what takes a search of the project, and so is not enough for a proof. */
Module *module_of_part(Tree *tree, const char *path, const SourceList *project);

static inline Scope *frame_of(const Node *node)
{
    return node->scope->frame;
}

static inline Arena *arena_of(const Node *node)
{
    return node->scope->module->arena;
}

static inline Tree *tree_of(const Node *node)
{
    return node->scope->module->tree;
}

/* The scope of a function's, lambda's or class's body. */
Scope *scope_inside(const Node *definition);
const char *text_of(const Node *node);
/* Every variable name in the file, to a node that has it. */
Map *spellings_in(const Module *module);

/* Every attribute in the file that has this name, read or stored. */
NodeList attributes_named(Module *module, const char *name);

/* What `ask` says of the whole module, which is worked out once however many sites want it. */
const Node *module_search(const Module *self, const Node *(*ask)(const Module *));
bool module_test(const Module *self, bool (*ask)(const Module *));

/* What `name` would refer to if it were written in `scope`; NULL for a builtin or star import. */
Symbol *scope_lookup(Scope *scope, const char *name);
/* The variable, if the node is a name that belongs to the frame in which it stands; else NULL. */
Symbol *local_symbol(const Node *node);
/* A store to `a.shape`, `a.flags.writeable` or `a.flags["W"]`. */
bool is_altering_target(const Node *target);
bool mentions_symbol(const Node *root, const Symbol *symbol);
bool binds_symbol(const Node *root, const Symbol *symbol);

/* The runtimes have NumPy's interface, so code that is already ported reads the same. */
const char *canonical_import(Arena *arena, const char *dotted);
/* The import that a name or attribute stands for: "numpy.linalg.norm", "builtins.len". NULL when
 * it is anything else, or might be. */
const char *qualified_name(const Node *node);
/* The same for a name that is not written there yet. */
const char *qualified_name_in(Scope *scope, const char *name);
/* The same for a name that the file does not bind. */
const char *unbound_source(const Module *module, const char *name);

/* The scope's variables that stand for an import. */
SymbolList imported_symbols(Scope *scope);

/* Ends the first line of a function that a port leaves to the host's NumPy. */
#define HOST_MARK "# stays on NumPy: a host library calls it"

bool is_kept_on_host(const Node *function);
/* Inside such a function, or one that Numba, JAX or the like compiles or traces. */
bool is_compiled(const Node *node);

#endif
