/* A version of the project: a folder on disk, with some files replaced. */
#ifndef NUMLIFT_VERIFY_VERSION_H
#define NUMLIFT_VERIFY_VERSION_H

#include "base/error.h"

/* A file that differs from the one on disk, as the bytes to store. */
typedef struct {
    const char *path; /* from the project's root */
    Bytes content;    /* with NULL data, this version lacks the file */
    bool executable;  /* even if the one on disk is not */
    bool link;        /* the content is its target */
} Replacement;

typedef Vec(Replacement) Overlay;

typedef struct {
    const char *folder; /* real and absolute */
    Overlay overlay;    /* of two entries for one path, the later holds */
} Version;

typedef struct {
    const char *path;
    Bytes before, after; /* with NULL data where the file is lacking */
} ChangedFile;

typedef Vec(ChangedFile) ChangedFileList;

/* Both run under the name of the new version's folder, so that printed paths agree. */
typedef struct {
    Version before, after;
    ChangedFileList files; /* source files, by path */
    const char *cwd;       /* where the RUN starts; real and absolute */
    const char *alias;     /* another path that stands for the one changed file, or NULL */
} VersionPair;

/* NULL data when the version lacks the file, or it cannot be read. */
Bytes version_read(Arena *arena, const Version *self, const char *path);

/* Negative when it lacks the file. */
int64_t version_file_size(Arena *arena, const Version *self, const char *path);
bool version_has_folder(Arena *arena, const Version *self, const char *path);
/* With notebooks, in order. Some may be lacking. `other`'s folder is no part of it. */
StringList version_python_files(Arena *arena, const Version *self, const Version *other);

/* In C, Fortran or the like. */
bool path_is_compiled_source(const char *path);

/* The source files, in Python or a compiled language, that differ between the two. */
ChangedFileList version_changed_files(Arena *arena, const Version *before, const Version *after);
/* The other files that have changed or are gone. Those over 256 MB go by their size. */
StringList version_changed_data(Arena *arena, const Version *before, const Version *after);

#endif
