/* What the preloaded libraries tell numlift, through the file that NUMLIFT_NOTICES names. A notice
 * is its kind, the path as the program gave it, a NUL, the real path and a NUL. */
#ifndef NUMLIFT_PRELOAD_NOTICES_H
#define NUMLIFT_PRELOAD_NOTICES_H

typedef enum {
    NOTICE_LAUNCHER = 'L',     /* one of REMOTE_LAUNCHERS was stopped */
    NOTICE_CROSS_DEVICE = 'X', /* a rename failed between two overlays or layers */
    NOTICE_REFUSED = 'R',
    NOTICE_READ_ONLY = 'O', /* refused for updating, which SQLite asks for even to read */
    NOTICE_MISSING = 'M',   /* the copy lacks what the user has */
    NOTICE_LISTED = 'D',    /* a folder of the copy, which may be there only in part */
} NoticeKind;

/* Programs that have a daemon start others, here or on another machine, out of our reach. */
#define REMOTE_LAUNCHERS                                                                           \
    "srun sbatch salloc ssh rsh qsub qrsh bsub blaunch pbsdsh pbs_tmrsh jsrun aprun docker podman"

/* Each library has its own copy of these. */
__attribute__((visibility("hidden"))) void notices_start(void);
/* Leaves errno as it was. */
__attribute__((visibility("hidden"))) void notice(NoticeKind kind, const char *given,
                                                  const char *real);

#endif
