"""Fuzzes lowering, analysis and editing under AddressSanitizer and UBSan.

    make fuzz MINUTES=30

Each fault is saved in build/fuzz/faults/. Once it is mended, copy it to fixtures/fuzz/, from where
tests/unit/test_fuzzed.c replays it.
"""

import argparse
import json
import keyword
import shlex
import subprocess
import sys
from pathlib import Path

from tests.recipes import cases

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ("base", "rewrite", "recipes", "assess")
FLAGS = "-O1 -g1 -w -std=c11 -fno-sanitize-recover=all -fsanitize=address,undefined,fuzzer-no-link"
WORDS = [
    *keyword.kwlist,
    *[
        "np.zeros(",
        "np.where(",
        "range(",
        "len(",
        ".shape",
        ".copy()",
        ".reshape(",
        "out=",
        "axis=",
        ":=",
        "**",
        "//",
        "+=",
        "...",
    ],
    *("\n    ", "\n        ", "\r\n", "\\\n", '"""', 'f"{', "\f", "%time ", "%%time\n", "!ls {"),
]


def build(main_build, folder):
    """Uses the main build's include paths, and its tree-sitter, which is not ours to fuzz."""
    commands = json.loads((main_build / "compile_commands.json").read_text())
    words = shlex.split(next(c["command"] for c in commands if c["file"].endswith("grammar.c")))
    flags = [w for w in words if w.startswith(("-I", "-D")) and w != "-DNDEBUG"]
    flags += [f"-I{words[i + 1]}" for i, word in enumerate(words) if word == "-isystem"]
    sources = [path for name in FOLDERS for path in sorted((ROOT / name).rglob("*.c"))]
    sources = [path for path in sources if path.parent.name != "git"]
    sources.append(ROOT / "tests/fuzz/target.c")
    objects = ["_".join(path.relative_to(ROOT).with_suffix(".o").parts) for path in sources]
    # From the recipes' library, only what CMake generates is still lacking.
    libraries = [main_build / f"libnumlift_{name}.a" for name in ("recipes", "git")]
    libraries += main_build.rglob("libtree_sitter*.a")
    rules = [
        "rule compile",
        f"  command = clang {FLAGS} {shlex.join(flags)} -MD -MF $out.d -c $in -o $out",
        "  depfile = $out.d",
        "  deps = gcc",
        "rule link",
        "  command = clang -fsanitize=address,undefined,fuzzer $in -o $out"
        f" {shlex.join(map(str, libraries))} -lgit2 -lpcre2-8 -ljansson -lm",
        *(f"build {name}: compile {path}" for name, path in zip(objects, sources, strict=True)),
        f"build target: link {' '.join(objects)}",
    ]
    (folder / "build.ninja").write_text("\n".join(rules) + "\n")
    subprocess.run(["ninja", "-C", folder, "-j2"], check=True)


def write_seeds(folder):
    folder.mkdir(exist_ok=True)
    for path in sorted(cases.FOLDER.glob("*.cases")):
        for number, case in enumerate(cases.load(path)):
            as_cells = "\f%%time\n" + case.preamble + case.source.replace("\nfor ", "\n\ffor ")
            text = case.preamble + case.source if number % 5 else as_cells
            (folder / f"{path.stem}-{number}").write_text(text)
    for path in (ROOT / "fixtures/fuzz").iterdir():
        (folder / path.name).write_bytes(path.read_bytes())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the main build folder")
    options = parser.parse_args()
    folder = options.build.resolve() / "fuzz"
    (folder / "faults").mkdir(parents=True, exist_ok=True)
    build(folder.parent, folder)
    write_seeds(folder / "corpus")
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))
    # With -fork, it goes on after a fault.
    settings = "-fork=1 -ignore_crashes=1 -dict=words -max_len=2048 -timeout=60"
    command = ["./target", "corpus", "-artifact_prefix=faults/", *settings.split()]
    command.append(f"-max_total_time={max(1, round(options.minutes * 60))}")
    status = subprocess.run(command, cwd=folder, check=False).returncode
    faults = sorted((folder / "faults").iterdir())
    print(f"{len(faults)} faults", *faults, sep="\n")
    return 1 if faults or status else 0


if __name__ == "__main__":
    sys.exit(main())
