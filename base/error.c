#include "base/error.h"

#include <stdio.h>
#include <string.h>

void error_set(Error *self, const char *format, ...)
{
    /* A caller may wrap the message that is already there. */
    char message[sizeof self->message] = "";
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(self->message, message, sizeof message);
}
