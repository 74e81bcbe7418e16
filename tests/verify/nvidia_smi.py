"""Stands in for nvidia-smi on a machine with four cards, of which MIG has divided the last."""

_SCRIPT = """\
#!/bin/sh
rest="${CAPABILITY:-9.0}, ${DRIVER:-580.95.05}"
if [ "$1" = -L ]; then cat <<END
GPU 0: Idle (UUID: GPU-aaaa)
GPU 1: Used (UUID: GPU-bbbb)
GPU 2: Busy (UUID: GPU-cccc)
GPU 3: Divided (UUID: GPU-dddd)
  MIG 3g.40gb     Device  0: (UUID: MIG-ffff)
  MIG 1g.10gb     Device  1: (UUID: MIG-eeee)
END
else cat <<END
0, GPU-aaaa, Idle, 81920, 80000, $rest
1, GPU-bbbb, Used, 81920, 60000, $rest
2, GPU-cccc, Busy, 81920, 300, $rest
3, GPU-dddd, Divided, [Insufficient Permissions], [Insufficient Permissions], $rest
END
fi
"""


def install_nvidia_smi(folder):
    (folder / "nvidia-smi").write_text(_SCRIPT)
    (folder / "nvidia-smi").chmod(0o755)
