"""Python imports this at start-up, because numlift puts its folder first on PYTHONPATH."""

import os
import sys
import time


def _run_shadowed_sitecustomize() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


# A command may start an older Python for some other purpose, and that must still work.
if "NUMLIFT_PLAN" in os.environ and sys.hexversion >= 0x030A0000:
    # The probe's own bytecode goes to the scratch folder, and saves every later run the work.
    _setting, sys.dont_write_bytecode = sys.dont_write_bytecode, False
    _began = time.thread_time()
    from numlift_probe.inside import startup

    sys.dont_write_bytecode = _setting
    startup.start(os.environ["NUMLIFT_PLAN"], time.thread_time() - _began)
_run_shadowed_sitecustomize()
