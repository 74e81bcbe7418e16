/* The word that a user probably meant. */
#ifndef NUMLIFT_CLI_OPTIONS_SUGGEST_H
#define NUMLIFT_CLI_OPTIONS_SUGGEST_H

#include "base/text.h"

/* NULL when none is near. Case is ignored, and the first of equals wins. */
const char *suggest_nearest(const char *typed, StringList known);

#endif
