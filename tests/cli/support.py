"""Small programs, and ways to look at a folder from outside numlift."""

import subprocess
import sys
from html.parser import HTMLParser

OLD = "x = x + y"
NEW = "out=x"

# The source proves RR-inplace on line 8.
PROVED = """\
import numpy as np


def accumulate(n):
    x = np.linspace(0, 3 / 7, n)
    y = np.ones(n)
    for _ in range(5):
        x = x + y
    return x


print(accumulate(4))
"""

# The source proves RR-mask.
MASKED = """\
import numpy as np


def clip(n):
    x = np.linspace(0, 5, n)
    for _ in range(3):
        x[np.where(x > 2)] = 0.5
    return x


print(clip(6))
"""

# Only a RUN can tell what `y` is, on line 7.
OBSERVED = """\
import numpy as np


def accumulate(y):
    p = np.arange(4) / 7
    for _ in range(5):
        p = p + y
    return p
"""
DRIVER = """\
import json

import numpy as np

import lib

print(getattr(lib, "accum" + "ulate")(np.array(json.loads("[1.0, 2.0, 3.0, 4.0]"))))
"""


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def git(folder, *arguments, stdin=None):
    done = subprocess.run(
        ["git", *arguments], cwd=folder, input=stdin, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode(errors="surrogateescape")


def commit(folder, files):
    write(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", "Work")


def branches(folder):
    return git(folder, "branch", "--format=%(refname:short)").split()


def snapshot(folder):
    """The bytes and mode of every file, with git's index and HEAD but not its other files."""
    return {
        str(path.relative_to(folder)): (path.read_bytes(), path.stat().st_mode)
        for path in folder.rglob("*")
        if path.is_file() and (".git" not in path.parts or path.name in ("index", "HEAD"))
    }


def output_of(script):
    return subprocess.run([sys.executable, "-B", script], capture_output=True, check=True).stdout


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data
