"""Says whether the new code, on the backend, gives what the original gives on NumPy."""

from typing import Any

from numlift_probe.outside import judge


def answer(request: dict[str, Any]) -> dict[str, Any]:
    verdict = judge.answer({**request, "wants_noise": False})
    if verdict.get("repeat"):
        return verdict
    if verdict["outcome"] == "different":
        return {**verdict, "result": "different"}
    if verdict["obstacle"]:
        return {"result": "not compared", "explanation": verdict["obstacle"]}
    lines = [line for line in verdict["explanation"].splitlines() if line.startswith("largest")]
    lines += (f"not compared: {name}" for name in verdict["residues"])
    return {"result": verdict["agreement"], "explanation": "; ".join(lines)}
