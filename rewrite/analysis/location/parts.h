/* What the parts of the analysis in analysis.h share. */
#ifndef NUMLIFT_ANALYSIS_LOCATION_PARTS_H
#define NUMLIFT_ANALYSIS_LOCATION_PARTS_H

#include "rewrite/analysis/location/analysis.h"
#include "rewrite/analysis/value.h"
#include "rewrite/library/host_libraries.h"

/* Guesses are held back until all that can be seen has been followed. */
typedef enum { FOLLOW_CALLS, GUESS_PARAMETERS, GUESS_THE_REST } Guessing;

typedef enum { MODULE_PORTED = 1, MODULE_ON_TARGET, MODULE_ON_NUMPY, MODULE_ON_HOST } ModuleState;

/* Private to cells.c. */
typedef struct {
    struct CellState *slots;
    size_t count, capacity;
} CellTable;

struct ProjectLocations {
    Arena *arena;
    const ProjectLocations *base; /* which a file's own cells start from, or NULL */
    CellTable cells;
    struct Reader *spare;
    Map modules; /* a file's or folder's path, without the ending, to ModuleState * */
    Map stems;   /* the last part of such a path to the first path that has it */
    Guessing phase;
    bool has_arrays;
};

/* What is followed as one: an outermost function, or the rest of a file. */
typedef struct {
    uint32_t start;
    bool is_stale;   /* something that it read has changed */
    Guessing awaits; /* the first phase that would tell it more; FOLLOW_CALLS if none would */
} Part;

typedef struct {
    Part rest, *functions;
    size_t count;

    bool has_been_visited;
    Map globals; /* in a survey: the names of the module's variables */
} FileParts;

struct LocationAnalysis {
    Arena *arena;
    Module *module;
    ProjectLocations *survey;
    Target target;
    StringList on_host;
    const char *stem;    /* the file's path, without the ending, from kept_id */
    bool imports_target; /* so the author has chosen what stays in NumPy */
    Residency *nodes;    /* by id. A binding's value is all that it is ever given */
    FileParts *file;
    Node **functions; /* for each of the file's; NULL where the tree leaves it out */
    bool is_partial;  /* it may leave out any, and with them the bindings of their names */
    /* Of the pass under way. */
    Part *part;
    Guessing phase;
    unsigned pass;
    bool is_first_stage;   /* its own loops have yet to be followed round */
    NodeList sources;      /* of host libraries' results */
    NodeList globals_read; /* by a function, that may hold such a result */
};

/* A cell is a place that values reach from anywhere in the project. Its owner and name are compared
 * by address: the one is from kept_id, the other from name_kept or place_name. Either may be NULL.
 */
typedef enum {
    CELL_GLOBAL = 'G',  /* owner: a module */
    CELL_ALTERED = 'M', /* the same, but only what its functions put there */
    CELL_DEMAND = 'D',  /* what they use it for: H_DEVICE for array work, H_INSTANCE as an object */
    CELL_STARS = 'S',   /* the modules that one takes every name from */
    CELL_H5PY = 'H',    /* importing the module leads to that */
    CELL_IMPORTED = 'L',  /* another module imports it */
    CELL_ATTRIBUTE = 'A', /* no owner */
    CELL_ARGUMENT = 'P',  /* owner: a function; name: a place, a keyword, or NULL for any */
    CELL_FILLED = 'F',    /* what the function adds to a container that it is given there */
    CELL_CALLED = 'C',
    CELL_RESULT = 'R',
    CELL_BASES = 'B',       /* owner: a class with no __init__ of its own */
    CELL_INITIALISES = 'I', /* owner: a class that has one */
} Cell;

Location cell_get(const LocationAnalysis *self, Cell cell, const char *owner, const char *name);
void cell_add(LocationAnalysis *self, Cell cell, const char *owner, const char *name,
              Location value);
/* At the end of a survey: keeps only their values, in that arena. */
void cells_move(ProjectLocations *survey, Arena *arena);

/* Whether guesses of that phase may be made. If not, the part is followed again when they may. */
bool may_guess(LocationAnalysis *self, Guessing phase);
/* For a variable that the part's later statements may still add to. */
void hold_back_guesses(LocationAnalysis *self);

static inline bool is_in_function(const LocationAnalysis *self)
{
    return self->part != &self->file->rest;
}

/* flow.c */
/* It leaves the outermost functions to follow_apart. */
void follow_statement(LocationAnalysis *self, Node *statement);
void follow_apart(LocationAnalysis *self, Node *function);
/* All that the bindings which reach this name have been given. */
Location variable_value(LocationAnalysis *self, const Node *name);
void bind_target(LocationAnalysis *self, Node *target, Location value);
/* Notes that the container in this variable or attribute now holds such an item. */
void add_item(LocationAnalysis *self, Node *container, Location item);
/* Gives the function its parameters' values, and returns what stands for it. */
Location follow_function(LocationAnalysis *self, Node *function);
/* The name of the cells for the argument at that place. */
const char *place_name(Arena *arena, int place);
/* From kept_id. */
const char *definition_id(const LocationAnalysis *self, const Node *definition);
const char *initialiser_id(Arena *arena, const char *class_id);

/* expression.c */
Location follow_expression(LocationAnalysis *self, Node *node);
Location follow_arithmetic(LocationAnalysis *self, Node *operation, Location left, Location right);
/* What to_device() makes of it. */
Location once_converted(Arena *arena, Location value);

/* operands.c: what the interpreter makes of array work, once its operands have been followed. */
/* A number, None or text; or nothing, as yet. */
bool adds_no_axes(Location operand);
/* Of a `shape` or `size` argument. One that cannot be followed is taken not to be `()`. */
const Shape *shape_asked_by(Location lengths);
const Shape *operation_shape(Arena *arena, Operator op, Location left, Location right);
const Shape *element_shape(Arena *arena, const Shape *whole);
/* Of an owner that may be on the target. */
const Shape *subscript_shape(const LocationAnalysis *self, const Node *subscript);
Value interpreted_attribute(const LocationAnalysis *self, const Node *attribute);
/* `receiver` is the array whose method it is, or NULL. */
Value interpreted_call(const LocationAnalysis *self, const Node *call, const Api *row,
                       Node *receiver);

/* demand.c */
/* Whether array work is done with the expression's value, here or wherever it goes. */
bool awaits_array_work(const LocationAnalysis *self, const Node *node);
/* That looks ahead, at values from the pass before. Whether this pass's give the same answers. */
bool is_demand_met(const LocationAnalysis *self);
/* Tells the module's own code what a function that has been followed does with its variables. */
void publish_demand(LocationAnalysis *self);

/* call.c */
Location follow_call(LocationAnalysis *self, Node *call);
Location call_on_host(LocationAnalysis *self, Node *call, LibraryCall library);
/* Whether CuPy does this call of that library function, if it is given arrays. */
bool goes_to_cupyx(const LocationAnalysis *self, const Node *call, const char *dotted);
/* Something that cannot be seen may call it, with anything. */
void let_escape(LocationAnalysis *self, Location value);
/* Of an argument as in call_argument; no kinds when it is absent. */
Location argument_value(const LocationAnalysis *self, const Node *call, int place,
                        const char *keyword);

/* library.c */
Location call_builtin(LocationAnalysis *self, Node *call, const char *name);
Location call_container_method(LocationAnalysis *self, Node *call, Location receiver);

/* numpy.c */
Location call_numpy(LocationAnalysis *self, Node *node, const char *dotted, bool on_target);
Location call_helper(LocationAnalysis *self, Node *node, const char *name);
Location call_array_method(LocationAnalysis *self, Node *node, Location receiver);

/* import.c */
const char *module_stem(Arena *arena, const char *path);
bool imports_package(const Module *module, const char *package);
Location imported_value(LocationAnalysis *self, const Node *imported);
/* An attribute of one of Location.names. `name` is from name_kept. */
Location member_of(LocationAnalysis *self, const char *owner, const char *name);
Location unbound_value(LocationAnalysis *self, Node *name);

#endif
