#include "driver/compiled.h"

#include "recipes/registry.h"

uint32_t compiling_recipe(void)
{
    for (size_t i = 0; i < recipe_count(); i++)
        if (text_equal(recipe_info(i)->name, "RR-compile"))
            return 1U << i;
    return 0;
}

bool job_compiles(const Job *job)
{
    vec_each(file, job->files)
        if (job_file_settings(job, *file)->recipes & compiling_recipe())
            return true;
    return false;
}
