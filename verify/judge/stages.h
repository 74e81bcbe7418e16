/* Which noise trial comes next. Each is short at first, and made in full only if that settles
 * nothing. Their noise differs in what it spares:
 *
 *     nothing         the usual and only one, since it shows the most
 *     all structure   if that found a difference: right code may count on symmetry, say
 *     what is meant   if that made the difference go, but some of the structure may be an accident
 */
#ifndef NUMLIFT_VERIFY_JUDGE_STAGES_H
#define NUMLIFT_VERIFY_JUDGE_STAGES_H

#include "verify/judge/judge.h"

/* `out` has the verdict of the trial that `plain` asked for. This asks for another, or else weighs
 * it against those before. */
void stages_advance(const Judge *judge, const Ruling *plain, bool is_short, Ruling *out);

#endif
