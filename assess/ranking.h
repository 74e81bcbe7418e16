/* The order in which a project's places deserve attention. */
#ifndef NUMLIFT_ASSESS_RANKING_H
#define NUMLIFT_ASSESS_RANKING_H

#include "assess/survey.h"

/* As many as a screen holds. */
enum { FIRST_PLACES = 10 };

/* Sets TimedFinding.rank in all of them. The surveys are in the order that breaks ties. */
void rank_places(Arena *arena, SurveyList surveys, bool by_time);

#endif
