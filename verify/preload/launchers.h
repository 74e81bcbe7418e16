#ifndef NUMLIFT_PRELOAD_LAUNCHERS_H
#define NUMLIFT_PRELOAD_LAUNCHERS_H

/* Programs that have a daemon start others, here or on another machine, outside our namespace. */
#define REMOTE_LAUNCHERS                                                                           \
    "srun sbatch salloc ssh rsh qsub qrsh bsub blaunch pbsdsh pbs_tmrsh jsrun aprun flux docker "  \
    "podman"

#endif
