/* Follows arrays through a whole project, to tell which will be on the target once it is ported,
 * and where they cross to the host and back.
 *
 * Variables are followed by the bindings that reach them; parameters, results and module-level
 * names across files; attributes by their name alone. The answers may include too much. That costs
 * only a needless conversion, since a conversion leaves alone whatever is not an array. Code that
 * has been ported reads the same as it did before, so a second port finds nothing. */
#ifndef NUMLIFT_ANALYSIS_LOCATION_ANALYSIS_H
#define NUMLIFT_ANALYSIS_LOCATION_ANALYSIS_H

#include "rewrite/analysis/gaps.h"
#include "rewrite/analysis/location/location.h"
#include "rewrite/analysis/source_list.h"
#include "rewrite/library/api.h"
#include "rewrite/library/target.h"

typedef struct {
    Target target;
    StringList on_host;        /* calls that a port may leave to NumPy, or "ALL" */
    const SourceList *project; /* may be NULL for locations_within */
    StringList kept;           /* the paths of files that stay on NumPy by design */
    size_t threads;            /* as for parallel_for */
} LocationOptions;

/* What the files that are ported together pass to one another. Threads may share one. */
typedef struct ProjectLocations ProjectLocations;
typedef struct LocationAnalysis LocationAnalysis;

/* `ported` has the paths of those files; the project's others count as host libraries. */
const ProjectLocations *survey_project(Arena *arena, StringList ported,
                                       const LocationOptions *options);
/* Has answers for the nodes in that span, and for those asked about before. It takes the survey
 * from the options' project; with none, the file is looked at by itself. The first options count.
 */
LocationAnalysis *locations_within(Module *module, const LocationOptions *options, Span span);

/* What is known of one expression. */
typedef struct {
    Location value; /* with `arrives`, as it will be once it is converted */
    /* The host library that does this call, operation or subscript, or is given this store; so its
     * operands must be on the host. NULL for anything else. */
    const char *library;
    const char *cupyx;  /* of a call of SciPy's that CuPy is to do, or of CuPy's twin: its name */
    bool arrives;       /* it comes from the host, and array work awaits it */
    bool moves_to_host; /* a call of the target's function that only NumPy's can stand for */
    bool calls_back;    /* a function that a host library will call, and that does array work */
    bool fills;         /* a host call that writes to an array that it is given */
    bool had_library;   /* `library` as it was last worked out, for its operands to go by */
    bool from_pylab;    /* NumPy's name, by way of `from pylab import *` */

    uint16_t read_in; /* of a binding: the last pass that used its value */
} Residency;

const Residency *residency_of(const LocationAnalysis *self, const Node *node);
Location location_at(const LocationAnalysis *self, const Node *node);

/* "numpy.linalg.det" if the node spells that name out, by way of an import that is to be the
 * target's. A variable that merely holds the function does not. */
const char *target_name_at(const LocationAnalysis *self, const Node *node);
/* Whether that name has to come from the host's NumPy, whatever it is applied to. */
bool is_numpys_name(const LocationAnalysis *self, const char *dotted);
/* The same for the name or import at that node. What the target lacks is NumPy's too where only
 * guards' fallbacks need it, since those are there for being right and not for speed. */
bool is_numpys_at(const LocationAnalysis *self, const Node *node, const char *dotted);
/* Whether the import is one of NumPy that a port replaces. */
bool is_swapped_import(const LocationAnalysis *self, const Node *imported);
/* Whether the user gave this name, or the module that it is in, with --on-host. */
bool is_asked_on_host(const LocationAnalysis *self, const char *dotted);
/* The same for any list of them. SciPy's names are given in full. */
bool is_among_on_host(StringList on_host, const char *dotted);
/* The project's module that the import is from, if it uses NumPy and is not being ported. */
const char *unported_source(const LocationAnalysis *self, const Node *imported);
/* The path, without its ending, of the ported module or folder that an import of this name finds;
 * or NULL. */
const char *ported_stem(const LocationAnalysis *self, const char *name);
/* That of the file itself, with which the names of its functions start. */
const char *own_stem(const LocationAnalysis *self);
/* Whether any ported file imports NumPy or the target. */
bool survey_has_arrays(const LocationAnalysis *self);
/* Whether no ported file need import this one, and it leads to an import of h5py. */
bool starts_program_with_h5py(const LocationAnalysis *self);
/* Whether this subscript, attribute or call may lay its array along other axes. */
bool turns_axes(const Node *view);
/* Within a function that Numba or the like compiles for the host, or that NumPy runs there. */
bool is_compiled_for_host(const Node *node);

/* The functions that a port adds to a file. */
typedef enum { TO_HOST, TO_DEVICE, HOST_CALLBACK, CONVERTER_COUNT } Converter;

const char *converter_name(Module *module, Converter converter);
/* The usual name of the one that has this name in the file, or NULL. */
const char *converter_called(Module *module, const char *name);
/* Whether it is one of those, or a helper of another recipe of the port. */
bool is_added_definition(const Node *statement);
/* Whether the node is part of one. */
bool is_in_helper(const Node *node);
/* The row of the function that a helper stands for, by its name in a Location. */
const Api *helper_row(const char *name);
bool is_converter_call(const Node *node, Converter converter);
/* Whether a file seems to import the package, without parsing it. */
bool text_imports(Arena *arena, Bytes text, const char *package);
/* "cupynumeric" */
const char *target_package(Target target);

#endif
