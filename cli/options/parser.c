/* Sorts the words of a command line by flag, and reads single values. */
#include "cli/options/parser.h"

#include "cli/options/suggest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static FlagId find_flag(const char *name)
{
    for (int id = 0; id < FLAG_COUNT; id++)
        if (text_equal(name, flag_info((FlagId)id)->name) ||
            text_equal(name, flag_info((FlagId)id)->alias))
            return (FlagId)id;
    return FLAG_COUNT;
}

static bool fail_unknown_flag(const Parser *self, const char *name, Error *error)
{
    StringList known = {0};

    for (int id = 0; id < FLAG_COUNT; id++)
        vec_push(self->arena, &known, flag_info((FlagId)id)->name);
    const char *nearest = suggest_nearest(name, known);
    if (nearest)
        return fail(error, "unknown option %s; did you mean %s?", name, nearest);
    return fail(error, "unknown option %s: `numlift --help` lists them", name);
}

/* Leaves `at` on the last word that the flag took. */
static bool take_flag(Parser *self, StringList arguments, size_t *at, Error *error)
{
    const char *word = arguments.items[*at];
    const char *equals = strchr(word, '=');
    const char *name = equals ? text_slice(self->arena, word, (size_t)(equals - word)) : word;
    const char *value = equals ? equals + 1 : NULL;
    FlagId id = find_flag(name);
    size_t start = *at;

    if (id == FLAG_COUNT)
        return fail_unknown_flag(self, name, error);
    const Flag *flag = flag_info(id);
    if (!flag->value && value)
        return fail(error, "%s takes no value", name);
    if (flag->value && !value && *at + 1 < arguments.count &&
        !text_starts_with(arguments.items[*at + 1], "--"))
        value = arguments.items[++*at];
    if (flag->value && !(value && *value))
        return fail(error, "%s needs a value: %s %s", name, name, flag->value);
    vec_push(self->arena, &self->values[id], value ? value : "");
    vec_push(self->arena, &self->options->typed_flags,
             (TypedFlag){(int)id, &arguments.items[start], *at - start + 1});
    return true;
}

bool sort_words(Parser *self, StringList arguments)
{
    bool sound = true;
    Error later;

    for (size_t at = 0; at < arguments.count; at++) {
        const char *word = arguments.items[at];
        if (self->has_separator)
            vec_push(self->arena, &self->options->run.command, word);
        else if (text_equal(word, "--"))
            self->has_separator = true;
        else if (word[0] != '-' || !word[1])
            vec_push(self->arena, &self->words, word);
        else if (!take_flag(self, arguments, &at, sound ? self->error : &later))
            sound = false;
    }
    return sound;
}

const char *flag_value(const Parser *self, FlagId id)
{
    StringList values = self->values[id];

    return values.count ? values.items[values.count - 1] : NULL;
}

int flag_choice(const Parser *self, FlagId id)
{
    const char *value = flag_value(self, id), *choice = flag_info(id)->value;

    if (!value)
        return 0;
    for (int place = 0; *choice; place++) {
        size_t size = strcspn(choice, "|");
        if (size == strlen(value) && strncasecmp(choice, value, size) == 0)
            return place;
        choice += size + (choice[size] == '|');
    }
    return -1;
}

bool read_count(const Parser *self, FlagId id, int least, int *out)
{
    enum { MOST = 1000000000 };
    const char *value = flag_value(self, id);
    char *end = NULL;

    if (!value)
        return true;
    long count = strtol(value, &end, 10);
    if (*end || count < least || count > MOST)
        return fail(self->error, "%s takes a whole number from %d to %d, not `%s`",
                    flag_info(id)->name, least, MOST, value);
    *out = (int)count;
    return true;
}

bool read_number(const Parser *self, FlagId id, bool may_be_zero, double *out)
{
    const char *value = flag_value(self, id);
    char *end = NULL;

    if (!value)
        return true;
    *out = strtod(value, &end);
    if (*end || !isfinite(*out) || *out < 0 || (*out == 0 && !may_be_zero))
        return fail(self->error, "%s takes a number %s, not `%s`", flag_info(id)->name,
                    may_be_zero ? "that is 0 or more, such as 1e-6" : "above 0", value);
    return true;
}

void note_idle(const Parser *self, FlagId id, const char *when)
{
    if (flag_value(self, id) && !self->from_file[id])
        vec_push(self->arena, &self->options->notes,
                 text_format(self->arena, "%s has no effect %s", flag_info(id)->name, when));
}
