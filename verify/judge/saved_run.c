#include "verify/judge/saved_run.h"

#include "base/files.h"
#include "verify/run/temporary_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* `take` gets NULL for a damaged line. One that is unfinished is passed over, since a worker may
 * be ended in mid-write. */
static void read_lines(SavedRun *self, const char *name, void (*take)(SavedRun *, json_t *))
{
    FILE *file = fopen(path_join(self->arena, self->run->folder, name), "re");
    char *line = NULL;
    size_t capacity = 0;

    for (ssize_t size; file && (size = getline(&line, &capacity, file)) > 0;) {
        json_t *value = json_loadb(line, (size_t)size, JSON_ALLOW_NUL, NULL);
        if (line[size - 1] == '\n')
            take(self, value);
        json_decref(value);
    }
    free(line);
    if (file)
        (void)fclose(file);
}

static void take_event(SavedRun *self, json_t *event)
{
    const char *kind = json_string_value(json_object_get(event, "event"));

    if (!kind || json_array_append(self->pool, event) != 0)
        return;
    EventList *list = map_get(&self->events, kind);
    if (!list) {
        list = arena_one(self->arena, EventList);
        map_put(self->arena, &self->events, kind, list);
    }
    vec_push(self->arena, list, event);
}

static void take_record(SavedRun *self, json_t *object)
{
    const Record *record = record_read(self->arena, object);

    if (record)
        vec_push(self->arena, &self->records, record);
    self->is_damaged |= !record;
}

/* Kinds of one stage keep the order in which they were saved. */
static int stage_of(RecordKind kind)
{
    static const RecordKind FIRSTS[] = {RECORD_FIGURE, RECORD_TEST, RECORD_LOCAL, RECORD_COUNT};
    int stage = 0;

    for (size_t i = 0; i < COUNT_OF(FIRSTS); i++)
        stage += kind >= FIRSTS[i];
    return stage;
}

/* Workers' calls with equal inputs and other results cannot be paired, and are dropped. */
static void index_records(SavedRun *self)
{
    __typeof__(self->records) every = self->records;
    StringSet ambiguous = {0};

    vec_each(record, every) {
        const Record *first = map_get(&self->by_key, (*record)->key);
        if (!first)
            map_put(self->arena, &self->by_key, (*record)->key, (void *)*record);
        else if (!leaves_equal(&first->leaves, &(*record)->leaves))
            set_add(self->arena, &ambiguous, first->key);
    }
    vec_each(key, ambiguous.list)
        map_put(self->arena, &self->by_key, *key, NULL);
    self->records = (__typeof__(every)){0};
    for (int stage = 0; stage <= stage_of(RECORD_KINDS); stage++)
        vec_each(record, every)
            if (stage_of((*record)->kind) == stage && saved_record(self, *record) == *record)
                vec_push(self->arena, &self->records, *record);
}

static IntegerList ranks_of(const SavedRun *self)
{
    EventList starts = saved_events(self, "started");
    IntegerList ranks = {0};

    vec_each(start, starts) {
        const json_t *rank = json_object_get(*start, "rank");
        size_t place = 0;
        while (place < ranks.count && ranks.items[place] < json_integer_value(rank))
            place++;
        if (!json_is_integer(rank) ||
            (place < ranks.count && ranks.items[place] == json_integer_value(rank)))
            continue;
        vec_push(self->arena, &ranks, 0);
        memmove(ranks.items + place + 1, ranks.items + place,
                (ranks.count - place - 1) * sizeof *ranks.items);
        ranks.items[place] = json_integer_value(rank);
    }
    return ranks.count > 1 ? ranks : (IntegerList){0};
}

SavedRun *saved_open(Arena *arena, const Run *run)
{
    SavedRun *self = arena_one(arena, SavedRun);
    StringList names = folder_names(arena, run->folder);

    *self = (SavedRun){.arena = arena, .run = run, .pool = json_array()};
    read_lines(self, "events.jsonl", take_event);
    EventList reached = saved_events(self, "reached");
    vec_each(event, reached)
        set_add(arena, &self->reached, field_text(arena, *event, "mark"));
    self->ranks = ranks_of(self);
    vec_each(name, names)
        if (text_starts_with(*name, "records-"))
            read_lines(self, *name, take_record);
    index_records(self);
    return self;
}

void saved_close(SavedRun *self)
{
    if (self) {
        json_decref(self->pool);
        self->pool = NULL;
    }
}

EventList saved_events(const SavedRun *self, const char *kind)
{
    const EventList *list = map_get(&self->events, kind);

    return list ? *list : (EventList){0};
}

bool saved_has(const SavedRun *self, const char *kind)
{
    return saved_events(self, kind).count > 0;
}

bool saved_has_mark(const SavedRun *self, const char *kind, const char *mark)
{
    EventList events = saved_events(self, kind);
    json_t *name = json_of_path(mark);
    bool found = false;

    vec_each(event, events)
        found = found || json_equal(json_object_get(*event, "mark"), name);
    json_decref(name);
    return found;
}

const Record *saved_record(const SavedRun *self, const Record *other)
{
    return map_get(&self->by_key, other->key);
}

Bytes saved_output(const SavedRun *self, const char *name)
{
    const char *path = path_join(self->arena, self->run->folder, name);
    Bytes content;
    Error lacking;

    return file_read(self->arena, path, &content, &lacking) ? content : bytes_of("");
}

/* `real` is the folder's path as the program saw it. */
static void gather_files(const SavedRun *self, const char *top, const char *real, const char *root,
                         WrittenFileList *files)
{
    Arena *arena = self->arena;
    const char *folder = text_format(arena, "%s/%s%s", self->run->folder, top, real);
    StringList names = folder_names(arena, folder);

    vec_each(name, names) {
        const char *path = path_join(arena, folder, *name);
        const char *shown = text_format(arena, "%s/%s", real, *name);
        struct stat status;
        if (lstat(path, &status) != 0 || text_among(*name, ".hypothesis .benchmarks") ||
            text_starts_with(*name, ".coverage"))
            continue;
        if (S_ISDIR(status.st_mode))
            gather_files(self, top, shown, root, files);
        else if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            vec_push(arena, files,
                     (WrittenFile){shown + (text_starts_with(shown, root) ? strlen(root) : 0), path,
                                   self->run});
    }
}

WrittenFileList saved_files(const SavedRun *self, const char *root)
{
    WrittenFileList files = {0};

    gather_files(self, "files", "",
                 text_equal(root, "/") ? root : text_format(self->arena, "%s/", root), &files);
    return files;
}

WrittenFileList saved_temporary_files(const SavedRun *self)
{
    WrittenFileList files = {0};

    gather_files(self, TEMPORARY_FILES, "", "/", &files);
    return files;
}

StringList saved_reached_elsewhere(const SavedRun *self, const char *process)
{
    EventList events = saved_events(self, "reached");
    StringList marks = {0};

    vec_each(event, events)
        if (!text_equal(json_string_value(json_object_get(*event, "process")), process))
            vec_push(self->arena, &marks, field_text(self->arena, *event, "mark"));
    return marks;
}

StringSet saved_inner_calls(const SavedRun *self, const char *function)
{
    EventList events = saved_events(self, "inner calls");
    json_t *name = json_of_path(function);
    StringSet counts = {0};

    vec_each(event, events) {
        const char *test = json_string_value(json_object_get(*event, "test"));
        set_tally(
            self->arena, &counts,
            test && *test ? test : json_string_value(json_object_get(*event, "process")),
            (int64_t)field_number(json_object_get(*event, "counts"), json_string_value(name)));
    }
    json_decref(name);
    return counts;
}

int64_t saved_passes(const SavedRun *self, size_t loop)
{
    EventList events = saved_events(self, "passes");
    int64_t total = 0;

    vec_each(event, events)
        total += json_integer_value(json_array_get(json_object_get(*event, "counts"), loop));
    return total;
}

static bool prints_nan(const SavedRun *self)
{
    LineList lines = lines_split(self->arena, saved_output(self, "stdout"));

    vec_each(line, lines)
        if (line_holding(line->text) == HOLDS_NAN)
            return true;
    return false;
}

StringList saved_not_finite(Arena *arena, const SavedRun *self, const char *root)
{
    Bytes errors = saved_output(self, "stderr");
    StringSet names = {0};

    vec_each(record, self->records)
        vec_each(leaf, (*record)->leaves.list)
            if (!leaf->finite && (*record)->kind != RECORD_REPLAY)
                set_add(arena, &names,
                        text_format(self->arena, "%s %s", (*record)->owner, (*record)->name));
    if (!saved_has(self, "tests") && prints_nan(self))
        set_add(arena, &names, "stdout");
    /* NumPy's warning is all there is to go by for values that are only written to files. */
    if (bytes_find(errors, errors.data, "RuntimeWarning: ") && saved_files(self, root).count)
        set_add(arena, &names, "a warning");
    return names.list;
}
