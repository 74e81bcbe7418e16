/* What a name or an attribute refers to, across the files of either version of the project. It
 * follows imports, plain assignments and base classes, and may be wrong: it only chooses what must
 * run. */
#ifndef NUMLIFT_VERIFY_CHANGES_REFERENCES_H
#define NUMLIFT_VERIFY_CHANGES_REFERENCES_H

#include "verify/changes/versions.h"

typedef enum {
    REFERS_TO_NOTHING, /* that the project defines or imports */
    REFERS_TO_UNKNOWN,
    REFERS_TO_LIBRARY, /* or to something that came from one */
    REFERS_TO_MODULE,
    REFERS_TO_FUNCTION,
    REFERS_TO_CLASS,
    REFERS_TO_INSTANCE,
} ReferentKind;

typedef struct {
    ReferentKind kind;
    const char *name;       /* dotted, in a library; for a module, its path with no suffix */
    const Node *definition; /* of a function, a class or an instance's class */
    const Node *binding;    /* the name or attribute by which it was reached; may be NULL */
    bool is_bound;          /* a function, that was reached through an instance */
} Referent;

typedef struct {
    const Survey *survey;
    Side side;
    struct Resolved *known; /* by side */
    int depth;
} Resolver;

/* One for each side. */
const Resolver *resolvers_of(const Survey *survey);

/* The node, which may be an N_IMPORTED, can be from either side's tree. */
Referent referent_of(Resolver self, const Node *node);
Referent member_named(Resolver self, Referent owner, const char *name);
/* What the bases of a class have under the name. */
Referent inherited_by(Resolver self, const Node *class, const char *name);
/* As code in the file at `path` would find it. */
Referent global_named(Resolver self, const char *path, const char *name);
/* What a `from module import *` brings, if the module is the project's. */
StringList names_starred_by(Resolver self, const Node *item);
/* As an import in the file at `path` would find it. */
Referent module_named(Resolver self, const char *path, const char *dotted);
/* This side's definition with the same path and qualified name, or NULL. */
const Node *counterpart_of(Resolver self, const Node *definition);

/* The names in a class's body, and the attributes that its methods set on `self`. */
NodeList class_members(const Node *class);

#endif
