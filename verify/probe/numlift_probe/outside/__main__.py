"""`python -m numlift_probe.outside TASK ANSWER`: a JSON request on stdin, the answer to a file."""

import importlib
import json
import sys

task, answer_path = sys.argv[1:]
request = json.loads(sys.stdin.buffer.read())
answer = importlib.import_module(f"numlift_probe.outside.{task}").answer(request)
with open(answer_path, "w", encoding="utf-8", errors="replace") as file:
    json.dump(answer, file, ensure_ascii=False)
