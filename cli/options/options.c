/* Makes sense of the values that the command line gives each flag. */
#include "cli/options/options.h"

#include "base/files.h"
#include "cli/options/parser.h"
#include "cli/options/selection.h"
#include "cli/options/suggest.h"
#include "rewrite/library/target.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const TARGET_NAMES[] = {"cupynumeric", "cupy", "numpy"};

const char *command_name(Command command)
{
    return command_info(command)->name;
}

const char *target_name(Target target)
{
    return TARGET_NAMES[target];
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

static bool check_choices(const Parser *self)
{
    for (int i = 0; i < FLAG_COUNT; i++) {
        const Flag *flag = flag_info((FlagId)i);
        if (flag->value && strchr(flag->value, '|') && flag_choice(self, (FlagId)i) < 0)
            return fail(self->error, "%s takes %s, not `%s`", flag->name, flag->value,
                        flag_value(self, (FlagId)i));
    }
    const CommandInfo *command = command_info(self->options->command);
    char *format = text_copy(
        self->arena, flag_value(self, FLAG_FORMAT) ? flag_value(self, FLAG_FORMAT) : "text");
    for (char *at = format; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return text_among(format, command->formats) ||
           fail(self->error, "`%s` has no format %s. Its formats are: %s", command->name, format,
                command->formats);
}

static bool read_command(const Parser *self, Error *error)
{
    Options *options = self->options;
    StringList words = self->words, known = {0};
    bool asks_help = words.count && text_equal(words.items[0], "help");
    size_t at = asks_help;

    options->help = asks_help || flag_value(self, FLAG_HELP);
    options->version = flag_value(self, FLAG_VERSION) != NULL;
    if (at == words.count)
        return options->help || options->version ||
               fail(error, "give a command, such as check or fix. `numlift --help` explains them");
    const char *word = words.items[at];
    for (size_t i = at + 1; i < words.count; i++)
        vec_push(self->arena, &options->paths, words.items[i]);
    for (Command command = COMMAND_CHECK; command < COMMAND_COUNT; command++) {
        vec_push(self->arena, &known, command_name(command));
        if (text_equal(word, command_name(command)))
            options->command = command;
    }
    if (options->command != COMMAND_NONE)
        return true;
    const char *nearest = suggest_nearest(word, known);
    if (nearest)
        return fail(error, "unknown command `%s`; did you mean %s?", word, nearest);
    return fail(error, "unknown command `%s`: the commands are %s", word,
                text_join(self->arena, known, ", "));
}

static bool check_flags_fit_command(const Parser *self)
{
    const char *command = command_name(self->options->command);

    for (int id = 0; id < FLAG_COUNT; id++) {
        const Flag *flag = flag_info((FlagId)id);
        if (!flag_value(self, (FlagId)id) || text_among(command, flag->commands))
            continue;
        /* The target describes the project, so one set of flags may serve every command. */
        if (id != FLAG_TARGET)
            return fail(self->error, "%s does not apply to `%s`: see `numlift %s --help`",
                        flag->name, command, command);
        if (!flag_value(self, FLAG_GPUS) && !flag_value(self, FLAG_CPUS))
            note_idle(self, FLAG_TARGET, text_format(self->arena, "on `%s`", command));
    }
    if (flag_value(self, FLAG_BRANCH) && flag_value(self, FLAG_IN_PLACE))
        return fail(self->error, "--branch and --in-place both say where to write: give one");
    return true;
}

/* Runs happen in another folder. Links are left alone: a virtual environment's python is one. */
static bool read_python(const Parser *self)
{
    const char *python = flag_value(self, FLAG_PYTHON);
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

    run->without_noise = flag_value(self, FLAG_NO_NOISE) != NULL;
    run->follows_steps = flag_value(self, FLAG_REPORT) || flag_value(self, FLAG_VERBOSE);
    if (!read_count(self, FLAG_SNAPSHOTS, 1, &megabytes))
        return false;
    run->snapshot_bytes = megabytes * 1e6;
    if (!read_number(self, FLAG_MAX_BIAS, false, &run->max_bias))
        return false;
    if (run->max_bias >= 1)
        return fail(self->error, "--max-bias takes a fraction, such as 0.01 for 1%%");
    return read_count(self, FLAG_SEEDS, 3, &run->seeds) &&
           read_count(self, FLAG_REPEAT, 1, &run->repeats) &&
           read_number(self, FLAG_RTOL, true, &run->rtol) &&
           read_number(self, FLAG_ATOL, true, &run->atol) &&
           read_number(self, FLAG_TIMEOUT, false, &run->timeout);
}

static bool read_run(const Parser *self)
{
    static const FlagId FOR_RUNS[] = {FLAG_BACKEND,   FLAG_RTOL,     FLAG_ATOL,   FLAG_TIMEOUT,
                                      FLAG_SET,       FLAG_NO_NOISE, FLAG_REPEAT, FLAG_SNAPSHOTS,
                                      FLAG_ISOLATION, FLAG_SHARE};
    RunOptions *run = &self->options->run;
    bool script = flag_value(self, FLAG_RUN) != NULL;

    run->calls = self->values[FLAG_CALL];
    run->isolation = (IsolationLevel)flag_choice(self, FLAG_ISOLATION);
    run->shared = self->values[FLAG_SHARE];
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

static bool read_report(const Parser *self)
{
    const char *report = flag_value(self, FLAG_REPORT);

    self->options->report = report;
    self->options->fails_on_findings = flag_choice(self, FLAG_FAIL_ON) == 1;
    if (report && !text_ends_with(report, ".html") && !text_ends_with(report, ".htm"))
        return fail(self->error, "--report takes a name that ends in .html, not `%s`", report);
    if (!report)
        return true;
    /* Now, since a `fix` has made its branch by the time that it writes the page. */
    struct stat status;
    bool exists = stat(report, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return fail(self->error, "--report %s: %s", report, strerror(EISDIR));
    return access(exists ? report : path_folder(self->arena, report), W_OK) == 0 ||
           fail(self->error, "--report %s: %s", report, strerror(errno));
}

static bool check_verify(const Parser *self)
{
    Options *options = self->options;

    options->module = flag_value(self, FLAG_MODULE);
    if (options->run.kind == RUN_COMMAND)
        note_idle(self, FLAG_MODULE, "with `-- COMMAND`");
    if (options->paths.count != 2)
        return fail(self->error, "`verify` compares two files, folders or git revisions: "
                                 "numlift verify BEFORE AFTER RUN");
    return options->run.kind != RUN_NONE ||
           fail(self->error, "`verify` needs a RUN: `-- python sim.py`, --run, or --call 'f(1)'");
}

static bool check_operands(const Parser *self)
{
    const Options *options = self->options;

    if (options->command == COMMAND_VERIFY)
        return check_verify(self);
    if (options->command > COMMAND_VERIFY && self->has_separator)
        return fail(self->error, "`%s` takes no RUN", command_name(options->command));
    return options->command != COMMAND_ENV || !options->paths.count ||
           fail(self->error, "`env` takes no PATH: name an interpreter with --python");
}

static void note_unknown_names(const Parser *self)
{
    const Options *options = self->options;

    vec_each(name, options->on_host) {
        bool is_whole = text_starts_with(*name, "np.") || text_starts_with(*name, "numpy.");
        const char *dotted =
            text_format(self->arena, "numpy.%s", is_whole ? strchr(*name, '.') + 1 : *name);
        if (!text_equal(*name, "ALL") && !text_within(*name, "scipy") &&
            target_support(options->target, dotted) == SUPPORT_UNLISTED)
            vec_push(self->arena, &self->options->notes,
                     text_format(self->arena,
                                 "--on-host: numlift knows no `%s`. Write a function as in "
                                 "`polyfit` or `linalg.det`",
                                 dotted));
    }
}

static bool read_port(const Parser *self)
{
    Options *options = self->options;

    options->port = flag_value(self, FLAG_PORT) != NULL;
    options->host_rng = options->port && flag_value(self, FLAG_HOST_RNG);
    vec_each(value, self->values[FLAG_ON_HOST])
        split_list(self->arena, *value, &options->on_host);
    if (!options->port) {
        note_idle(self, FLAG_HOST_RNG, "without --port");
        note_idle(self, FLAG_ON_HOST, "without --port");
    } else {
        note_unknown_names(self);
    }
    return !options->port || options->target != TARGET_NUMPY ||
           fail(self->error, "--port needs a --target to port to: cupynumeric or cupy");
}

static bool read_rewriting(const Parser *self)
{
    Options *options = self->options;
    int threads = 0;

    options->target = (Target)flag_choice(self, FLAG_TARGET);
    options->assume = flag_value(self, FLAG_ASSUME) != NULL;
    options->compile = flag_value(self, FLAG_COMPILE) != NULL;
    options->branch = flag_value(self, FLAG_BRANCH);
    options->in_place = flag_value(self, FLAG_IN_PLACE) != NULL;
    options->exclude = self->values[FLAG_EXCLUDE];
    options->force_exclude = flag_value(self, FLAG_FORCE_EXCLUDE) != NULL;
    options->stdin_name = flag_value(self, FLAG_STDIN_NAME);
    options->chose_recipes = flag_value(self, FLAG_SELECT) || flag_value(self, FLAG_IGNORE);
    options->skip_verification = text_equal(getenv("NUMLIFT_TEST_SKIP_VERIFICATION"), "1");
    if (!read_count(self, FLAG_THREADS, 1, &threads) ||
        !read_count(self, FLAG_CHECK_EVERY, 2, &options->check_every) || !read_port(self))
        return false;
    options->threads = (size_t)threads;
    options->run.prepares_for_gpu = options->command != COMMAND_VERIFY &&
                                    options->target != TARGET_NUMPY &&
                                    (options->port || flag_value(self, FLAG_TARGET));
    return selection_resolve(self->arena, self->values[FLAG_SELECT], self->values[FLAG_IGNORE],
                             options, self->error);
}

static void read_output(const Parser *self)
{
    int color = flag_choice(self, FLAG_COLOR), format = flag_choice(self, FLAG_FORMAT);

    self->options->format = format < 0 ? FORMAT_TEXT : (Format)format;
    self->options->color = color < 0 ? COLOR_AUTO : (ColorChoice)color;
    self->options->verbose = flag_value(self, FLAG_VERBOSE) != NULL;
}

static bool read_values(const Parser *self)
{
    return check_choices(self) && read_run(self) && read_rewriting(self) && read_hardware(self) &&
           read_report(self) && check_operands(self);
}

/* A bad value is named by every command, and not only by those that it is for. */
static bool check_all_settings(Arena *arena, const char *config, Error *error)
{
    Options unused = {.command = COMMAND_CHECK};
    Parser parser = {.arena = arena, .options = &unused, .takes_all = true, .error = error};

    return config_read(&parser, config) && check_choices(&parser) && read_trials(&parser) &&
           read_rewriting(&parser) && read_hardware(&parser);
}

bool options_parse_under(Arena *arena, StringList arguments, const char *config, Options *out,
                         Error *error)
{
    Parser parser = {.arena = arena, .options = out, .error = error};
    Error second;

    *out = (Options){.arguments = arguments, .config = config, .run = {.rtol = -1, .atol = -1}};
    bool sorted = sort_words(&parser, arguments);
    read_output(&parser);
    if (!read_command(&parser, sorted ? error : &second) || !sorted)
        return false;
    out->isolated = flag_value(&parser, FLAG_ISOLATED) || out->command > COMMAND_VERIFY;
    if (out->help || out->version)
        return true;
    if (!check_flags_fit_command(&parser) || (config && !config_read(&parser, config)))
        return false;
    parser.error = config ? &second : error;
    return (read_values(&parser) && (!config || check_all_settings(arena, config, &second))) ||
           (config && fail(error, "with the settings in %s: %s", config, second.message));
}

/* That of the first PATH, or else the current one. */
static const char *home_folder(Arena *arena, const Options *options)
{
    bool has_path = options->paths.count && options->command != COMMAND_VERIFY;
    const char *path = has_path ? options->paths.items[0] : ".";
    struct stat status;

    if (text_equal(path, "-"))
        path = options->stdin_name ? path_folder(arena, options->stdin_name) : ".";
    path = path_real(arena, path);
    if (!path)
        return path_real(arena, ".");
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? path : path_folder(arena, path);
}

bool options_parse(Arena *arena, StringList arguments, Options *out, Error *error)
{
    const char *config = NULL;

    if (!options_parse_under(arena, arguments, NULL, out, error))
        return false;
    const char *folder =
        out->help || out->version || out->isolated ? NULL : home_folder(arena, out);
    if (folder && !config_find(arena, folder, &config, error))
        return false;
    return !config || options_parse_under(arena, arguments, config, out, error);
}
