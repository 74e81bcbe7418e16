/* The formats for other programs. */
#ifndef NUMLIFT_CLI_REPORTS_CHECK_MACHINE_H
#define NUMLIFT_CLI_REPORTS_CHECK_MACHINE_H

#include "cli/reports/check/wording.h"

#include <jansson.h>

void inspection_print_json(const Inspection *self, const Options *options);
/* SARIF 2.1.0. */
void inspection_print_sarif(const Inspection *self);
/* Workflow commands, which GitHub Actions shows on the lines of a pull request. */
void inspection_print_github(const Inspection *self);

/* Prints and releases `whole`. Its empty array named `key` gets the items, made one at a time. */
void print_json_with_items(const Inspection *inspection, json_t *whole, const char *key,
                           json_t *(*json_of)(Arena *, const Inspection *, const Item *));

#endif
