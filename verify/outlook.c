#include "verify/outlook.h"

#include <math.h>

static const double USUAL_BRIEF_SECONDS = 1;

void outlook_spare_run(Outlook *self, bool is_brief)
{
    int *ahead = is_brief ? &self->ahead.brief : &self->ahead.whole;

    *ahead -= *ahead > 0;
}

void outlook_begin_run(Outlook *self, bool is_brief)
{
    self->begun++;
    outlook_spare_run(self, is_brief);
}

RunProgress outlook_progress(const Outlook *self, double whole_seconds, bool is_brief,
                             double seconds)
{
    double brief =
        self->brief_seconds > 0 ? self->brief_seconds : fmin(whole_seconds, USUAL_BRIEF_SECONDS);
    double own = fmax((is_brief ? brief : whole_seconds) - seconds, 0);
    double left = own + self->ahead.whole * whole_seconds + self->ahead.brief * brief;

    return (RunProgress){.seconds = seconds,
                         .run = self->begun,
                         .runs = self->begun + self->ahead.whole + self->ahead.brief,
                         .seconds_left = whole_seconds > 0 ? left : -1};
}
