/* What is told of ported code beyond whether it agrees: its hot loop's traffic, or every line at
 * which it fails. Neither bears on the outcome. */
#ifndef NUMLIFT_VERIFY_PORT_FINDINGS_H
#define NUMLIFT_VERIFY_PORT_FINDINGS_H

#include "verify/comparison.h"

/* If the new code has failed, this takes one more run. */
bool port_findings_add(const Comparison *comparison, Verdict *verdict);

#endif
