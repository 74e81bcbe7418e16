/* Who commits, and when. libgit2 reads git's environment variables only from release 1.9. */
#include "rewrite/git/internal.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static const struct {
    const char *name_variable, *email_variable, *date_variable, *name_setting, *email_setting;
} SOURCES[] = {
    [ROLE_AUTHOR] = {"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE", "author.name",
                     "author.email"},
    [ROLE_COMMITTER] = {"GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "GIT_COMMITTER_DATE",
                        "committer.name", "committer.email"},
};

static const char *either(const char *first, const char *second)
{
    return first && *first ? first : second;
}

/* Git's own form, ISO 8601 and RFC 2822. Without a zone, the time is local. */
static bool parse_date(const char *text, git_time *out)
{
    static const char *const FORMATS[] = {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S",
                                          "%a, %d %b %Y %H:%M:%S", "@%s", "%s"};

    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        struct tm when = {.tm_isdst = -1}, zone = {0};
        const char *rest = strptime(text, FORMATS[i], &when);
        const char *end = rest && *rest ? strptime(rest, " %z", &zone) : rest;
        if (!end || *end)
            continue;
        bool counts_seconds = strstr(FORMATS[i], "%s") != NULL;
        out->time = *rest && !counts_seconds ? timegm(&when) - zone.tm_gmtoff : mktime(&when);
        out->offset = (int)((*rest ? zone.tm_gmtoff : when.tm_gmtoff) / 60);
        return true;
    }
    return false;
}

bool identity_find(const Repository *repository, Role role, git_signature **out, Error *error)
{
    const char *name = either(getenv(SOURCES[role].name_variable),
                              either(repository_setting(repository, SOURCES[role].name_setting),
                                     either(repository_setting(repository, "user.name"), NULL)));
    const char *email = either(getenv(SOURCES[role].email_variable),
                               either(repository_setting(repository, SOURCES[role].email_setting),
                                      either(repository_setting(repository, "user.email"),
                                             either(getenv("EMAIL"), NULL))));
    const char *date = either(getenv(SOURCES[role].date_variable), NULL);
    git_time when = {0};

    if (!name || !email)
        return fail(error, "git does not know who you are, so nothing can be committed. Set your "
                           "identity, or use --in-place:\n"
                           "  git config --global user.name 'Your Name'\n"
                           "  git config --global user.email you@example.com");
    if (date && !parse_date(date, &when))
        return fail(error, "%s is `%s`, which is not a date such as 2030-01-31T12:00:00+01:00",
                    SOURCES[role].date_variable, date);
    int status = date ? git_signature_new(out, name, email, when.time, when.offset)
                      : git_signature_now(out, name, email);
    return status == 0 ||
           fail(error, "cannot commit as %s <%s>: %s", name, email, libgit2_failure());
}
