#include "verify/run/landlock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's interface is spelled out, since a cluster's headers are often older than Landlock.
 */
enum { CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446 };
enum { ASK_FOR_VERSION = 1, RULE_PATH_BENEATH = 1 };
enum {
    WRITE_FILE = 1 << 1,
    REMOVE_OR_MAKE = 0x1ff << 4,
    MOVE_BETWEEN_FOLDERS = 1 << 13, /* from version 2. Before that, no such move was allowed */
    TRUNCATE = 1 << 14,             /* from version 3 */
};

typedef struct __attribute__((packed)) {
    uint64_t rights;
    int32_t descriptor;
} PathRule;

static long version(void)
{
    return syscall(CREATE_RULESET, NULL, 0, ASK_FOR_VERSION);
}

bool landlock_is_available(void)
{
    return version() >= 2;
}

/* A path that has gone needs no rule. */
static bool allow(int ruleset, const char *path, uint64_t rights)
{
    PathRule rule = {rights, open(path, O_PATH | O_CLOEXEC)};
    struct stat status;

    if (rule.descriptor < 0)
        return true;
    if (fstat(rule.descriptor, &status) == 0 && !S_ISDIR(status.st_mode))
        rule.rights &= WRITE_FILE | TRUNCATE;
    bool added = syscall(ADD_RULE, ruleset, RULE_PATH_BENEATH, &rule, 0) == 0;
    (void)close(rule.descriptor);
    return added;
}

bool landlock_enter(StringList writable, Error *error)
{
    uint64_t rights =
        WRITE_FILE | REMOVE_OR_MAKE | MOVE_BETWEEN_FOLDERS | (version() >= 3 ? TRUNCATE : 0);
    int ruleset = (int)syscall(CREATE_RULESET, &rights, sizeof rights, 0);
    bool entered = ruleset >= 0;

    vec_each(path, writable)
        entered = entered && allow(ruleset, *path, rights);
    entered = entered && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
              syscall(RESTRICT_SELF, ruleset, 0) == 0;
    return entered || fail(error, "Landlock refused (%s)", strerror(errno));
}
