/* Whether a call still means the same once the parameters of what it calls have changed. */
#ifndef NUMLIFT_VERIFY_CHANGES_SIGNATURES_H
#define NUMLIFT_VERIFY_CHANGES_SIGNATURES_H

#include "verify/changes/references.h"

typedef enum {
    CALL_FITS,
    CALL_MAY_FAIL,
    CALL_MISPLACES, /* an argument goes to another parameter */
} CallFit;

/* `callees` is by side. `call` is NULL where the arguments cannot be seen, as with a callback. */
CallFit call_fit(const Resolver resolvers[2], const Referent callees[2], const Node *call);

#endif
