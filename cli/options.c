/* Parsing has two steps: sort the words by flag, then make sense of each flag's values. */
#include "cli/options.h"

#include "base/files.h"
#include "cli/flags.h"
#include "cli/selection.h"
#include "cli/suggest.h"
#include "cli/terminal.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const COMMAND_NAMES[] = {NULL, "diff", "fix", "verify"};
static const char *const TARGET_NAMES[] = {"cupynumeric", "cupy", "numpy"};

/* In numlift's design, and not in this version. */
static const char LATER_COMMANDS[] = "check explain env";
static const char LATER_FLAGS[] = "--port --host-rng --gpus --cpus --size --nodes "
                                  "--compute-capability --launcher";

typedef struct {
    Arena *arena;
    Options *options;
    StringList values[FLAG_COUNT]; /* one for each time that the flag was given */
    StringList words;              /* the command and its paths */
    bool has_separator;
    Error *error;
} Parser;

const char *command_name(Command command)
{
    return COMMAND_NAMES[command];
}

const char *target_name(Target target)
{
    return TARGET_NAMES[target];
}

const char *shell_quote(Arena *arena, const char *word)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,/:@%";
    Buffer out = {.arena = arena};

    if (*word && !word[strspn(word, PLAIN)])
        return word;
    buffer_puts(&out, "'");
    for (; *word; word++)
        buffer_add(&out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_puts(&out, "'");
    return buffer_text(&out);
}

const char *run_description(Arena *arena, const RunOptions *run)
{
    StringList words = {0};

    vec_each(word, run->command)
        vec_push(arena, &words, shell_quote(arena, *word));
    if (run->kind != RUN_COMMAND && run->module)
        vec_push(arena, &words, shell_quote(arena, run->module));
    if (run->kind == RUN_SCRIPT)
        vec_push(arena, &words, "--run");
    vec_each(call, run->calls)
        vec_push(arena, &words, text_format(arena, "--call %s", shell_quote(arena, *call)));
    return text_join(arena, words, " ");
}

const char *run_with_settings(Arena *arena, const RunOptions *run)
{
    return text_format(arena, "`%s`%s%s", run_description(arena, run),
                       run->settings.count ? " and " : "", text_join(arena, run->settings, ", "));
}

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

    if (text_among(name, LATER_FLAGS))
        return fail(error, "%s is not in this version of numlift (" NUMLIFT_VERSION ")", name);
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
    return true;
}

/* Goes on after the first mistake, to learn in which format to report it. */
static bool sort_words(Parser *self, StringList arguments)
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

/* The last one given, or NULL. */
static const char *value_of(const Parser *self, FlagId id)
{
    StringList values = self->values[id];

    return values.count ? values.items[values.count - 1] : NULL;
}

/* The value's place among the flag's choices: the first by default, and -1 for a wrong one. */
static int choice_of(const Parser *self, FlagId id)
{
    const char *value = value_of(self, id), *choice = flag_info(id)->value;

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

static bool check_choices(const Parser *self)
{
    for (int i = 0; i < FLAG_COUNT; i++) {
        const Flag *flag = flag_info((FlagId)i);
        if (flag->value && strchr(flag->value, '|') && choice_of(self, (FlagId)i) < 0)
            return fail(self->error, "%s takes %s, not `%s`", flag->name, flag->value,
                        value_of(self, (FlagId)i));
    }
    if (choice_of(self, FLAG_BACKEND) > 0)
        return fail(self->error,
                    "this version of numlift cannot verify on the backend %s: use --backend numpy",
                    value_of(self, FLAG_BACKEND));
    if (self->options->format > FORMAT_JSON && self->options->command != COMMAND_VERIFY)
        return fail(self->error, "--format %s is for `verify`; `%s` has text and json",
                    value_of(self, FLAG_FORMAT), command_name(self->options->command));
    return true;
}

static bool read_count(const Parser *self, FlagId id, int least, int *out)
{
    enum { MOST = 1000000000 };
    const char *value = value_of(self, id);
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

static bool read_number(const Parser *self, FlagId id, bool may_be_zero, double *out)
{
    const char *value = value_of(self, id);
    char *end = NULL;

    if (!value)
        return true;
    *out = strtod(value, &end);
    if (*end || !isfinite(*out) || *out < 0 || (*out == 0 && !may_be_zero))
        return fail(self->error, "%s takes a number %s, not `%s`", flag_info(id)->name,
                    may_be_zero ? "that is 0 or more, such as 1e-6" : "above 0", value);
    return true;
}

static bool read_command(const Parser *self, Error *error)
{
    Options *options = self->options;
    StringList words = self->words, known = {0};
    bool asks_help = words.count && text_equal(words.items[0], "help");
    size_t at = asks_help;

    options->help = asks_help || value_of(self, FLAG_HELP);
    options->version = value_of(self, FLAG_VERSION) != NULL;
    if (at == words.count)
        return options->help || options->version ||
               fail(error, "give a command: diff, fix or verify. `numlift --help` explains them");
    const char *word = words.items[at];
    for (size_t i = at + 1; i < words.count; i++)
        vec_push(self->arena, &options->paths, words.items[i]);
    for (size_t i = COMMAND_DIFF; i < COUNT_OF(COMMAND_NAMES); i++) {
        vec_push(self->arena, &known, COMMAND_NAMES[i]);
        if (text_equal(word, COMMAND_NAMES[i]))
            options->command = (Command)i;
    }
    if (options->command != COMMAND_NONE)
        return true;
    if (text_among(word, LATER_COMMANDS))
        return fail(error,
                    "`%s` is not in this version of numlift (%s), which has diff, fix and "
                    "verify",
                    word, NUMLIFT_VERSION);
    const char *nearest = suggest_nearest(word, known);
    if (nearest)
        return fail(error, "unknown command `%s`; did you mean %s?", word, nearest);
    return fail(error, "unknown command `%s`: the commands are diff, fix and verify", word);
}

static void note_idle(const Parser *self, FlagId id, const char *when)
{
    if (value_of(self, id))
        vec_push(self->arena, &self->options->notes,
                 text_format(self->arena, "%s has no effect %s", flag_info(id)->name, when));
}

static bool check_flags_fit_command(const Parser *self)
{
    const char *command = command_name(self->options->command);

    for (int id = 0; id < FLAG_COUNT; id++) {
        const Flag *flag = flag_info((FlagId)id);
        if (!value_of(self, (FlagId)id) || text_among(command, flag->commands))
            continue;
        /* The target describes the project, so one set of flags may serve every command. */
        if (id != FLAG_TARGET)
            return fail(self->error, "%s does not apply to `%s`: see `numlift %s --help`",
                        flag->name, command, command);
        note_idle(self, FLAG_TARGET, "on `verify`, which runs on the --backend");
    }
    if (value_of(self, FLAG_BRANCH) && value_of(self, FLAG_IN_PLACE))
        return fail(self->error, "--branch and --in-place both say where to write: give one");
    return true;
}

/* Runs happen in another folder. Links are left alone: a virtual environment's python is one. */
static bool read_python(const Parser *self)
{
    const char *python = value_of(self, FLAG_PYTHON);
    RunOptions *run = &self->options->run;
    char cwd[PATH_MAX];

    run->python = python ? python : "python3";
    if (!strchr(run->python, '/'))
        return true;
    if (access(run->python, X_OK) != 0)
        return fail(self->error, "--python %s: %s", run->python, strerror(errno));
    if (getcwd(cwd, sizeof cwd))
        run->python = path_join(self->arena, cwd, run->python);
    return true;
}

static bool read_settings(const Parser *self)
{
    RunOptions *run = &self->options->run;

    run->settings = self->values[FLAG_SET];
    vec_each(setting, run->settings) {
        const char *end = *setting;
        while (isalnum((unsigned char)*end) || *end == '_' || *end == '.' || *end & 0x80)
            end++;
        if (end == *setting || *end != '=' || !end[1])
            return fail(self->error, "--set takes NAME=VALUE, as in `--set steps=10`, not `%s`",
                        *setting);
    }
    return true;
}

static bool read_trials(const Parser *self)
{
    RunOptions *run = &self->options->run;
    int megabytes = 0;

    run->without_noise = value_of(self, FLAG_NO_NOISE) != NULL;
    if (!read_count(self, FLAG_SNAPSHOTS, 1, &megabytes))
        return false;
    run->snapshot_bytes = megabytes * 1e6;
    return read_count(self, FLAG_REPEAT, 1, &run->repeats) &&
           read_number(self, FLAG_RTOL, true, &run->rtol) &&
           read_number(self, FLAG_ATOL, true, &run->atol) &&
           read_number(self, FLAG_TIMEOUT, false, &run->timeout);
}

static bool read_run(const Parser *self)
{
    static const FlagId FOR_RUNS[] = {FLAG_BACKEND, FLAG_RTOL,     FLAG_ATOL,   FLAG_TIMEOUT,
                                      FLAG_SET,     FLAG_NO_NOISE, FLAG_REPEAT, FLAG_SNAPSHOTS};
    RunOptions *run = &self->options->run;
    bool script = value_of(self, FLAG_RUN) != NULL;

    run->calls = self->values[FLAG_CALL];
    if (self->has_separator + script + (run->calls.count > 0) > 1)
        return fail(self->error, "give one kind of RUN: `-- COMMAND`, --run or --call");
    if (self->has_separator && !run->command.count)
        return fail(self->error, "`--` needs a command after it, as in `-- python sim.py`");
    if (self->has_separator)
        run->kind = RUN_COMMAND;
    else if (script || run->calls.count)
        run->kind = script ? RUN_SCRIPT : RUN_CALL;
    for (size_t i = 0; run->kind == RUN_NONE && i < COUNT_OF(FOR_RUNS); i++)
        note_idle(self, FOR_RUNS[i], "without a RUN");
    return read_python(self) && read_settings(self) && read_trials(self);
}

static bool check_verify(const Parser *self)
{
    Options *options = self->options;

    options->module = value_of(self, FLAG_MODULE);
    options->report = value_of(self, FLAG_REPORT);
    if (options->run.kind == RUN_COMMAND)
        note_idle(self, FLAG_MODULE, "with `-- COMMAND`");
    if (options->report && !text_ends_with(options->report, ".html") &&
        !text_ends_with(options->report, ".htm"))
        return fail(self->error, "--report takes a name that ends in .html, not `%s`",
                    options->report);
    if (options->report && access(path_folder(self->arena, options->report), W_OK) != 0)
        return fail(self->error, "--report %s: %s", options->report, strerror(errno));
    if (options->paths.count != 2)
        return fail(self->error, "`verify` compares two files, folders or git revisions: "
                                 "numlift verify BEFORE AFTER RUN");
    return options->run.kind != RUN_NONE ||
           fail(self->error, "`verify` needs a RUN: `-- python sim.py`, --run, or --call 'f(1)'");
}

static bool read_rewriting(const Parser *self)
{
    Options *options = self->options;
    int threads = 0;

    options->target = (Target)choice_of(self, FLAG_TARGET);
    options->assume = value_of(self, FLAG_ASSUME) != NULL;
    options->branch = value_of(self, FLAG_BRANCH);
    options->in_place = value_of(self, FLAG_IN_PLACE) != NULL;
    options->chose_recipes = value_of(self, FLAG_SELECT) || value_of(self, FLAG_IGNORE);
    options->skip_verification = text_equal(getenv("NUMLIFT_TEST_SKIP_VERIFICATION"), "1");
    if (!read_count(self, FLAG_THREADS, 1, &threads) ||
        !read_count(self, FLAG_CHECK_EVERY, 2, &options->check_every))
        return false;
    options->threads = (size_t)threads;
    return selection_resolve(self->arena, self->values[FLAG_SELECT], self->values[FLAG_IGNORE],
                             &options->recipes, &options->notes, self->error);
}

static void read_output(const Parser *self)
{
    int color = choice_of(self, FLAG_COLOR), format = choice_of(self, FLAG_FORMAT);

    self->options->format = format < 0 ? FORMAT_TEXT : (Format)format;
    self->options->color = color < 0 ? COLOR_AUTO : (ColorChoice)color;
    self->options->verbose = value_of(self, FLAG_VERBOSE) != NULL;
}

bool options_parse(Arena *arena, StringList arguments, Options *out, Error *error)
{
    Parser parser = {.arena = arena, .options = out, .error = error};
    Error second;

    *out = (Options){.arguments = arguments,
                     .run = {.rtol = -1, .atol = -1, .progress = terminal_progress}};
    bool sorted = sort_words(&parser, arguments);
    read_output(&parser);
    /* `numlift check --size 9` should hear about the command first. */
    bool command_first =
        sorted || (parser.words.count && text_among(parser.words.items[0], LATER_COMMANDS));
    if (!read_command(&parser, command_first ? error : &second) || !sorted)
        return false;
    if (out->help || out->version)
        return true;
    if (!check_flags_fit_command(&parser) || !check_choices(&parser) || !read_run(&parser))
        return false;
    return out->command == COMMAND_VERIFY ? check_verify(&parser) : read_rewriting(&parser);
}
