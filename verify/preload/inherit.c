/* Keeps the preloaded libraries in a program that is started with an environment of its own, or by
 * a job script that sets LD_PRELOAD. It allocates nothing, since it may run after vfork. */
#include <dlfcn.h>
#include <spawn.h>
#include <string.h>
#include <unistd.h>

static const char PRELOAD[] = "LD_PRELOAD=";
/* The first holds our part of LD_PRELOAD. */
static const char *const NAMES[] = {
    "NUMLIFT_PRELOAD=", "NUMLIFT_NOTICES=", "NUMLIFT_FENCE=", "NUMLIFT_MIRROR=", "NUMLIFT_LOCAL="};
enum { KEPT = sizeof NAMES / sizeof NAMES[0] };

typedef char *const *Words;

static char *kept[KEPT];
static __typeof__(&execve) next_execve, next_execvpe;
static __typeof__(&posix_spawn) next_spawn, next_spawnp;

static char *entry_for(Words environment, const char *name)
{
    for (; environment && *environment; environment++)
        if (strncmp(*environment, name, strlen(name)) == 0)
            return *environment;
    return NULL;
}

__attribute__((constructor)) static void start(void)
{
    for (size_t i = 0; i < KEPT; i++) {
        const char *entry = entry_for(environ, NAMES[i]);
        kept[i] = entry ? strdup(entry) : NULL;
    }
    next_execve = dlsym(RTLD_NEXT, "execve");
    next_execvpe = dlsym(RTLD_NEXT, "execvpe");
    next_spawn = dlsym(RTLD_NEXT, "posix_spawn");
    next_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
}

static size_t room_for_entries(Words given)
{
    size_t count = KEPT + 2;

    for (; given && *given; given++)
        count++;
    return count;
}

static size_t room_for_preload(Words given)
{
    const char *own = entry_for(given, PRELOAD);

    return sizeof PRELOAD + (own ? strlen(own) : 0) + (kept[0] ? strlen(kept[0]) : 0);
}

static Words completed(Words given, char **entries, char *preload)
{
    const char *ours = kept[0] ? kept[0] + strlen(NAMES[0]) : NULL;
    const char *own = entry_for(given, PRELOAD);
    size_t count = 0;

    if (!ours)
        return given;
    char *end = stpcpy(preload, own ? own : PRELOAD);
    if (!strstr(preload, ours))
        (void)stpcpy(stpcpy(end, end[-1] == '=' ? "" : ":"), ours);
    entries[count++] = preload;
    for (size_t i = 0; i < KEPT; i++)
        if (kept[i] && !entry_for(given, NAMES[i]))
            entries[count++] = kept[i];
    for (; given && *given; given++)
        if (*given != own)
            entries[count++] = *given;
    entries[count] = NULL;
    return entries;
}

/* The C library's headers name the parameters in their own way.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses) */
#define PASS_ON(next, given, ...)                                                                  \
    char *entries[room_for_entries(given)], preload[room_for_preload(given)];                      \
    if (!next) /* another library's constructor has come first */                                  \
        start();                                                                                   \
    return next(__VA_ARGS__, completed(given, entries, preload))

int execve(const char *path, Words words, Words environment)
{
    PASS_ON(next_execve, environment, path, words);
}

int execvpe(const char *file, Words words, Words environment)
{
    PASS_ON(next_execvpe, environment, file, words);
}

int execv(const char *path, Words words)
{
    PASS_ON(next_execve, environ, path, words);
}

int execvp(const char *file, Words words)
{
    PASS_ON(next_execvpe, environ, file, words);
}

int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, Words words, Words environment)
{
    PASS_ON(next_spawn, environment, child, path, actions, attributes, words);
}

int posix_spawnp(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, Words words, Words environment)
{
    PASS_ON(next_spawnp, environment, child, file, actions, attributes, words);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses) */
