/* What a port came to, in the words that the summary, the JSON and the commits share. */
#ifndef NUMLIFT_CLI_REPORTS_REWRITE_PORT_H
#define NUMLIFT_CLI_REPORTS_REWRITE_PORT_H

#include "cli/reports/rewrite/report.h"
#include "cli/reports/verify/review.h"

/* "partly_verified" */
const char *port_status_name(PortStatus status);
/* A port that is unfinished, or that ran only in part, is inconclusive at best. */
Outcome port_outcome(const Port *port);

const char *port_sentence(const Report *report);
/* On the target, or else on NumPy in its place; NULL if the port never ran. */
const Verdict *port_verdict(const Port *port);
/* What the runs showed. */
Passages port_passages(const Report *report);
/* The same, a line each. */
StringList port_details(const Report *report);

#endif
