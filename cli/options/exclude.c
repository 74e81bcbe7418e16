#include "cli/options/exclude.h"

#include "base/files.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char *after_part(const char *path)
{
    path += strcspn(path, "/");
    return path + (*path == '/');
}

static bool part_matches(const char *pattern, const char *path)
{
    char wanted[PATH_MAX], name[PATH_MAX];

    (void)snprintf(wanted, sizeof wanted, "%.*s", (int)strcspn(pattern, "/"), pattern);
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(path, "/"), path);
    return fnmatch(wanted, name, 0) == 0;
}

/* Whether it matches the path, or a folder on the way there. */
static bool matches_from(const char *pattern, const char *path, bool from_anywhere)
{
    for (; text_starts_with(pattern, "**/"); pattern = after_part(pattern))
        from_anywhere = true;
    if (!*pattern)
        return *path != 0;
    for (; *path; path = after_part(path)) {
        if (part_matches(pattern, path) &&
            (!strchr(pattern, '/') || matches_from(after_part(pattern), after_part(path), false)))
            return true;
        if (!from_anywhere)
            break;
    }
    return false;
}

static bool matches(const char *pattern, const char *folder, const char *file)
{
    const char *slash = strchr(pattern, '/');
    bool anchored = slash && slash[1], inside = path_contains(folder, file);
    const char *path = inside ? file + strlen(folder) : file;

    pattern += text_starts_with(pattern, "./") ? 2 : *pattern == '/';
    return *pattern && (inside || !anchored) &&
           matches_from(pattern, path + (*path == '/'), !anchored);
}

bool is_excluded(StringList patterns, const char *folder, const char *file)
{
    bool excluded = false;

    vec_each(pattern, patterns)
        if (matches(*pattern + (**pattern == '!'), folder, file))
            excluded = **pattern != '!';
    return excluded;
}
