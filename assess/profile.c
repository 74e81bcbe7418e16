#include "assess/profile.h"

bool stack_passes_through(const Stack *self, const char *path, LineRange lines)
{
    vec_each(place, self->lines)
        if (lines.first <= place->line && place->line <= lines.last &&
            text_equal(place->path, path))
            return true;
    return false;
}
