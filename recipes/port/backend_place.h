/* Where the backend module goes, so that a file can import it in every way that it is run. */
#ifndef NUMLIFT_RECIPES_PORT_BACKEND_PLACE_H
#define NUMLIFT_RECIPES_PORT_BACKEND_PLACE_H

#include "rewrite/analysis/location/analysis.h"

typedef struct {
    const char *path;   /* from the project's root; NULL for a lone script, which needs none */
    const char *module; /* as the file imports it: "..array_backend" */
    bool is_also_run;   /* as a script, which then finds it by its bare name */
} BackendPlace;

bool is_lone_script(Module *module);
BackendPlace backend_place(Module *module, const LocationAnalysis *locations);

#endif
