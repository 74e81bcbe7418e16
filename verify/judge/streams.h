/* Sets what the new run printed against the original's. */
#ifndef NUMLIFT_VERIFY_JUDGE_STREAMS_H
#define NUMLIFT_VERIFY_JUDGE_STREAMS_H

#include "verify/judge/texts.h"

void streams_compare(Judge *self);
/* For a written file, to which a launcher's output may have been sent: takes the ranks' lines out.
 */
void streams_drop_from_log(const Judge *self, LineList versions[VERSIONS]);

#endif
