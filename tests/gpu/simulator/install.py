"""Puts the stand-in device into the environment of the interpreter that runs this, as a copy that
needs nothing of the checkout's."""

import hashlib
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

HERE = Path(__file__).resolve().parent
SITE = Path(sysconfig.get_path("platlib"))
PACKAGE = SITE / "simulated_device"


def version() -> str:
    """It changes with the sources, and with it the name of every translated kernel."""
    sources = [Path(__file__), *HERE.glob("device/*"), *HERE.glob("simulated_device/**/*.py")]
    return hashlib.sha1(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()


def build(library: Path, *arguments: object, text: str = "") -> None:
    options = "-O2", "-shared", "-fPIC", f"-Wl,-soname,{library.name}", "-o", library
    subprocess.run(["cc", *map(str, options + arguments)], input=text, text=True, check=True)


def cufft_stubs() -> str:
    """CuPy links cuFFT directly. Each function that it imports passes its arguments, none of which
    is a float, to a pointer that fft.py sets."""
    (extension,) = SITE.glob("cupy/cuda/cufft.*.so")
    names = re.findall(
        r"U (cufft\w+)", subprocess.check_output(["nm", "-Du", extension], text=True)
    )
    arguments = [f"a{index}" for index in range(12)]
    parameters = ", ".join(f"long {argument}" for argument in arguments)
    stubs = (
        f"int (*{name}_target)({parameters});\n"
        f"int {name}({parameters}) {{ return {name}_target({', '.join(arguments)}); }}\n"
        for name in names
    )
    return f'const char *cufft_names = "{" ".join(names)}";\n' + "".join(stubs)


def main() -> None:
    stamp = PACKAGE / "version"
    if stamp.exists() and stamp.read_text() == version():
        return
    print(f"Installing the stand-in device into {SITE}")
    draft = SITE / "simulated_device.new"
    shutil.rmtree(draft, ignore_errors=True)
    shutil.copytree(HERE / PACKAGE.name, draft)
    shutil.copy(HERE / "device/kernel.h", draft)
    includes = "-I", HERE.parents[2], "-isystem", SITE / "nvidia/cu13/include"
    build(draft / "libsimulated_device.so", *includes, *HERE.glob("device/*.c"), "-lm")
    build(draft / "libcufft.so.12", "-Wl,--default-symver", "-xc", "-", text=cufft_stubs())
    (draft / stamp.name).write_text(version())
    shutil.rmtree(PACKAGE, ignore_errors=True)
    draft.rename(PACKAGE)
    (SITE / "simulated_device.pth").write_text("import simulated_device\n")


if __name__ == "__main__":
    main()
