/* Whole files, folders and path names. */
#ifndef NUMLIFT_BASE_FILES_H
#define NUMLIFT_BASE_FILES_H

#include "base/error.h"

bool file_read(Arena *arena, const char *path, Bytes *out, Error *error);
/* All that is left on an open descriptor. `name` is for messages. */
bool stream_read(Arena *arena, int descriptor, const char *name, Bytes *out, Error *error);
/* Goes on after a short write. */
bool stream_write(int descriptor, Bytes content);
/* Leaves -1, which it also takes. */
void stream_close(int *descriptor);
/* Creates the file or truncates it. */
bool file_write(const char *path, Bytes content, Error *error);

/* Creates the folders above the file as well. */
bool file_write_under(Arena *arena, const char *path, Bytes content, Error *error);
bool folder_create(Arena *arena, const char *path, Error *error);
/* In order, without `.` and `..`; none if it cannot be read. */
StringList folder_names(Arena *arena, const char *path);
/* Removes a file or a whole folder, and never follows a link. */
void tree_remove(const char *path);

const char *path_join(Arena *arena, const char *folder, const char *name);
/* The part after the last slash. */
const char *path_name(const char *path);
/* The part before the last slash, or ".". */
const char *path_folder(Arena *arena, const char *path);
/* Absolute and free of links, or NULL with errno set. */
const char *path_real(Arena *arena, const char *path);
/* As the link has it; empty for any other file. */
const char *link_target(Arena *arena, const char *path);
/* Whether `path` is `folder` or lies under it, going by their text. */
bool path_contains(const char *folder, const char *path);

#endif
