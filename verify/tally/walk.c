/* The probe's library for tallies: it walks Python's values, and is called from inside/tally.py.
 *
 * `readers` maps a type to a Kind, or to a function that gives something plainer in its place. */
#include "verify/tally/series.h"
#include "verify/tally/sums.h"

#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

/* As in inside/tally.py. */
typedef enum { NOTHING, BOOL, INT, FLOAT, COMPLEX, TEXT, ARRAY, TUPLE, LIST, DICT, OTHER } Kind;

enum {
    DEPTH_LIMIT = 60,
    CONTAINER_LIMIT = 200000,
    PART_DEPTH = 3,     /* members this far down may have tallies of their own */
    FEW_ITEMS = 8,      /* in a sequence, for them to have that */
    FEW_NAMES = 64,     /* in a dict or an object */
    SAMPLED = 64,       /* members that a sampled walk takes */
    QUICK_BYTES = 4096, /* an array that is not worth timing */
    SLOW_BYTES = 64 << 20,
};

static const double SECONDS_PER_BYTE = 1e-10;

typedef struct {
    Call call; /* without a series, everything goes to one entry */
    bool is_sampled;
    size_t containers;
    int depth;
    PyObject *ancestors[DEPTH_LIMIT];
} Walk;

typedef struct {
    uint64_t path;
    TallyEntry *entry;
    Part *part; /* NULL where the value shares its container's entry */
} Place;

static PyObject *readers, *make_plain, *text_type;

static void add_value(Walk *self, Place place, PyObject *value);

/* An odd object must not bring the program down, but an interrupt must reach it. */
static void pass_over_error(void)
{
    if (PyErr_ExceptionMatches(PyExc_Exception))
        PyErr_Clear();
}

static PyObject *type_of(PyObject *value)
{
    PyObject *type = PyObject_Type(value);

    Py_DecRef(type);
    return type;
}

/* `reader` is borrowed from the table, which never drops one. */
static Kind kind_of(PyObject *value, PyObject **reader)
{
    PyObject *type = type_of(value);

    *reader = PyDict_GetItem(readers, type);
    if (!*reader) {
        *reader = PyObject_GetItem(readers, type);
        Py_DecRef(*reader);
    }
    if (!*reader) {
        pass_over_error();
        return NOTHING;
    }
    return PyCallable_Check(*reader) ? OTHER : (Kind)PyLong_AsUnsignedLongLongMask(*reader);
}

static uint64_t hash_text(uint64_t seed, PyObject *text)
{
    ssize_t size;
    const char *bytes = PyUnicode_AsUTF8AndSize(text, &size);

    if (!bytes)
        pass_over_error();
    return bytes ? hash_bytes(seed, bytes, (size_t)size) : seed;
}

static uint64_t seed_of(const Walk *self, Place place)
{
    return hash_pair(place.path, self->call.number);
}

/* False if it is left out. */
static bool begin_part(const Walk *self, Place *place, bool is_member)
{
    place->part = series_part(self->call.series, place->path, is_member);
    if (place->part)
        place->entry = part_begin(place->part, &self->call);
    return place->entry != NULL;
}

/* With a tally of its own, a member that differs harmlessly does not hide one that matters. */
static void add_member(Walk *self, Place parent, uint64_t path, PyObject *member, bool among_few)
{
    Place place = {path, parent.entry, NULL};
    int deepest = parent.part && self->call.series->is_pooled ? 1 : PART_DEPTH;

    Py_IncRef(member);
    if (!parent.part || !among_few || self->depth > deepest || begin_part(self, &place, true))
        add_value(self, place, member);
    Py_DecRef(member);
}

static void add_sequence(Walk *self, Place place, PyObject *sequence, Kind kind)
{
    ssize_t (*size_of)(PyObject *) = kind == LIST ? PyList_Size : PyTuple_Size;
    ssize_t size = size_of(sequence), step = self->is_sampled ? size / SAMPLED + 1 : 1;

    sums_add_integer(place.entry, seed_of(self, place) + kind, (uint64_t)size);
    /* Another thread may shorten a list while a reader runs. */
    for (ssize_t i = 0; i < size && i < size_of(sequence) && !PyErr_Occurred(); i += step)
        add_member(self, place, hash_pair(place.path, (uint64_t)i),
                   (kind == LIST ? PyList_GetItem : PyTuple_GetItem)(sequence, i),
                   size <= FEW_ITEMS);
}

static uint64_t hash_value(PyObject *value, uint64_t path, int depth, bool is_sampled)
{
    TallyEntry entry = {0};
    Walk walk = {.is_sampled = is_sampled, .depth = depth};

    add_value(&walk, (Place){path, &entry, NULL}, value);
    return hash_pair(entry.exact, entry.bits);
}

/* An object's attributes may come and go with a refactor, but a dict's keys may not. */
static void add_dict(Walk *self, Place place, PyObject *dict, bool keys_count)
{
    ssize_t position = 0, size = PyDict_Size(dict);
    ssize_t left = self->is_sampled ? SAMPLED : size;
    PyObject *key, *member;

    while (left-- > 0 && !PyErr_Occurred() && PyDict_Next(dict, &position, &key, &member)) {
        bool is_name = type_of(key) == text_type;
        Py_IncRef(key);
        Py_IncRef(member);
        uint64_t path =
            is_name ? hash_text(place.path, key) : hash_value(key, place.path, self->depth, false);
        if (keys_count)
            sums_add_integer(place.entry, seed_of(self, place), path);
        add_member(self, place, path, member, is_name && size <= FEW_NAMES);
        Py_DecRef(member);
        Py_DecRef(key);
    }
}

static void add_stand_in(Walk *self, Place place, PyObject *value, PyObject *reader)
{
    PyObject *plain = PyObject_CallFunctionObjArgs(reader, value, NULL);

    if (!plain)
        pass_over_error();
    else if (kind_of(plain, &reader) == DICT)
        add_dict(self, place, plain, false);
    else
        add_value(self, place, plain);
    Py_DecRef(plain);
}

static bool is_own_ancestor(const Walk *self, const PyObject *value)
{
    for (int i = 0; i < self->depth; i++)
        if (self->ancestors[i] == value)
            return true;
    return false;
}

/* The start of some work, less what had been charged, so that members are not charged twice. */
static double start_timing(Place place)
{
    return place.part ? series_clock() - series_seconds() : 0;
}

static void end_timing(Place place, double start)
{
    if (place.part)
        part_charge(place.part, start_timing(place) - start);
}

static void add_container(Walk *self, Place place, PyObject *value, Kind kind, PyObject *reader)
{
    size_t limit = self->is_sampled ? SAMPLED * SAMPLED : CONTAINER_LIMIT;

    if (self->depth == DEPTH_LIMIT || ++self->containers > limit || is_own_ancestor(self, value))
        return;
    double start = start_timing(place);
    self->ancestors[self->depth++] = value;
    if (kind == OTHER)
        add_stand_in(self, place, value, reader);
    else if (kind == DICT)
        add_dict(self, place, value, true);
    else
        add_sequence(self, place, value, kind);
    self->depth--;
    end_timing(place, start);
}

/* False for an array that must be made plain first. */
static bool add_array(Walk *self, Place place, PyObject *array)
{
    Py_buffer view;

    if (PyObject_GetBuffer(array, &view, PyBUF_RECORDS_RO) != 0) {
        pass_over_error();
        return PyErr_Occurred();
    }
    bool is_added = true;
    double expected = (double)view.len * SECONDS_PER_BYTE;
    if (view.len <= QUICK_BYTES)
        place.part = NULL;
    double start = start_timing(place);
    /* It may be a file that is larger than memory. */
    if (view.len < SLOW_BYTES || !place.part ||
        part_affords(place.part, &self->call, place.entry, expected))
        is_added = sums_add_array(place.entry, seed_of(self, place), &view, self->is_sampled);
    end_timing(place, start);
    PyBuffer_Release(&view);
    return is_added;
}

static void add_value(Walk *self, Place place, PyObject *value)
{
    PyObject *reader;
    Kind kind = PyErr_Occurred() ? NOTHING : kind_of(value, &reader);
    uint64_t seed = seed_of(self, place);

    switch (kind) {
    case NOTHING:
        break;
    case BOOL:
    case INT:
        sums_add_integer(place.entry, seed + (kind == BOOL), PyLong_AsUnsignedLongLongMask(value));
        break;
    case FLOAT:
        sums_add_scalar(place.entry, seed, (double[]){PyFloat_AsDouble(value)}, 1);
        break;
    case COMPLEX:
        sums_add_scalar(place.entry, seed,
                        (double[]){PyComplex_RealAsDouble(value), PyComplex_ImagAsDouble(value)},
                        2);
        break;
    case TEXT:
        place.entry->exact += hash_text(seed, value);
        break;
    case ARRAY:
        if (!add_array(self, place, value))
            add_container(self, place, value, OTHER, make_plain);
        break;
    default:
        add_container(self, place, value, kind, reader);
    }
}

static void add_root(Walk *self, uint64_t path, PyObject *value)
{
    Place place = {path, NULL, NULL};

    self->containers = 0;
    if (begin_part(self, &place, false))
        add_value(self, place, value);
}

static bool is_read_only(PyObject *array)
{
    Py_buffer view;

    if (PyObject_GetBuffer(array, &view, PyBUF_RECORDS_RO) != 0) {
        pass_over_error();
        return false;
    }
    bool is_locked = view.readonly;
    PyBuffer_Release(&view);
    return is_locked;
}

/* add(number, is_saved, result, names, arguments) */
static PyObject *add(PyObject *capsule, PyObject *const *given, ssize_t count)
{
    Walk walk;
    PyObject *reader;

    (void)count;
    walk.call = (Call){PyCapsule_GetPointer(capsule, NULL), PyLong_AsUnsignedLongLongMask(given[0]),
                       PyObject_IsTrue(given[1]), ""};
    walk.is_sampled = false;
    walk.depth = 0;
    add_root(&walk, TALLY_RESULT, given[2]);
    for (ssize_t i = 0; i < PyTuple_Size(given[3]) && !PyErr_Occurred(); i++) {
        PyObject *argument = PyTuple_GetItem(given[4], i);
        /* The call cannot have changed any other. */
        Kind kind = kind_of(argument, &reader);
        if (kind < ARRAY || (kind == ARRAY && is_read_only(argument)))
            continue;
        ssize_t size;
        walk.call.argument = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(given[3], i), &size);
        if (walk.call.argument)
            add_root(&walk, hash_bytes(0, walk.call.argument, (size_t)size), argument);
    }
    return PyErr_Occurred() ? NULL : PyBool_FromLong(true);
}

static void free_series(PyObject *capsule)
{
    free(PyCapsule_GetPointer(capsule, NULL));
}

/* `plain` gives something that the walk can read for an array that it cannot. */
EXPORTED void tally_start(const char *path, PyObject *table, PyObject *plain, PyObject *str);
EXPORTED void tally_stop(void);
/* Gives the series' `add`. */
EXPORTED PyObject *tally_series(uint64_t id, bool is_pooled);
/* Gives `digest(value, is_sampled)`. */
EXPORTED PyObject *tally_digester(void);
EXPORTED double tally_seconds(void);

void tally_start(const char *path, PyObject *table, PyObject *plain, PyObject *str)
{
    Py_IncRef(readers = table);
    Py_IncRef(make_plain = plain);
    text_type = str;
    sums_start();
    series_start(path);
}

void tally_stop(void)
{
    series_stop();
}

PyObject *tally_series(uint64_t id, bool is_pooled)
{
    static PyMethodDef method = {"add", add, METH_FASTCALL, NULL};
    Series *series = series_new(id, is_pooled);

    if (!series)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(series, NULL, free_series);
    if (!capsule) {
        free(series);
        return NULL;
    }
    PyObject *function = PyCFunction_NewEx(&method, capsule, NULL);
    Py_DecRef(capsule);
    return function;
}

static PyObject *digest(PyObject *unbound, PyObject *const *given, ssize_t count)
{
    uint64_t hash = hash_value(given[0], 0, 0, PyObject_IsTrue(given[1]));

    (void)unbound, (void)count;
    /* JSON's integers are signed. */
    return PyErr_Occurred() ? NULL : PyLong_FromUnsignedLongLong(hash >> 1);
}

PyObject *tally_digester(void)
{
    static PyMethodDef method = {"digest", digest, METH_FASTCALL, NULL};

    return PyCFunction_NewEx(&method, NULL, NULL);
}

double tally_seconds(void)
{
    return series_seconds();
}
