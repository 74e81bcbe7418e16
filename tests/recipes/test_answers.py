"""The differential test, which tests/cupy and tests/cupynumeric run, leaves out no row."""

import re

from tests.recipes import answers

# Settings and files, which a port leaves to NumPy. Draws have a test of their own.
NOT_ON_TARGET = """
finfo iinfo result_type errstate seterr printoptions dtype memmap frombuffer save savez tofile
savez_compressed savetxt loadtxt genfromtxt fromfile fromstring
"""


def test_every_row_is_called() -> None:
    text = "\n".join(line for lines in answers.sections().values() for line in lines)
    rows = "".join(path.read_text() for path in answers.ROWS.glob("numpy*.inc"))
    names = re.findall(
        r'^(?:ROW|UFUNC)\(\w+, (?:(?:NP|BOTH|ARRAY|LINALG|FFT), )?"(?!rng)(\w+)[ "]', rows, re.M
    )
    assert len(names) > 300
    missing = {name for name in names if f".{name}(" not in text}
    assert missing == set(NOT_ON_TARGET.split())
