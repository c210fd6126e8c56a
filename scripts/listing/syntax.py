"""What reading the declarations of both languages needs."""

import re


def one_line(code: str) -> str:
    code = " ".join(code.split())
    return re.sub(r"\( |,? \)|,$", lambda found: found[0].strip(", "), code)


def split(code: str, ends: str) -> list[str]:
    """Cuts after each of the characters `ends` that leaves no bracket open."""
    parts, start, depth = [], 0, 0
    for at, letter in enumerate(code):
        depth += (letter in "([{") - (letter in ")]}")
        if depth == 0 and letter in ends:
            parts.append(code[start : at + 1])
            start = at + 1
    return [line for part in [*parts, code[start:]] if (line := one_line(part).strip(";,"))]


def head_and_body(code: str) -> tuple[str, str]:
    head, _, body = code.partition(" {")
    return head, body.removesuffix("}")
