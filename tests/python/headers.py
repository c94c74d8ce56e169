"""Reads the public declarations of C++ headers. It knows only as much of the language as this project's headers use."""

import re
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Function:
    name: str
    parameters: dict[str, str]  # each name's type


@dataclass
class Scope:
    """The namespace, or a class or struct with what it inherits."""

    functions: list[Function] = field(default_factory=list)  # an entry for each overload
    values: list[str] = field(default_factory=list)  # fields and constants
    classes: dict[str, "Scope"] = field(default_factory=dict)
    enums: dict[str, list[str]] = field(default_factory=dict)  # the enumerators of a plain enum are among the values


def pieces(text, ends, opening="({", closing=")}"):
    """Cuts after each of `ends` that lies outside all brackets."""
    depth, start = 0, 0
    for index, character in enumerate(text):
        depth += (character in opening) - (character in closing)
        if depth == 0 and character in ends:
            yield text[start : index + 1].strip()
            start = index + 1
    yield text[start:].strip()


def last_word(text):
    return re.findall(r"\w+", text)[-1]


def read_function(declaration):
    name, rest = re.search(r"(operator\s*(?:\(\)|[^(]+)|~?\w+)\((.*)", declaration, re.DOTALL).groups()
    inside = next(pieces("(" + rest, ")"))[1:-1]
    typed = [parameter.split("=")[0] for parameter in pieces(inside, ",", "({<", ")}>") if parameter]
    return Function(name, {last_word(each): each for each in typed})


def read_scope(text, name="", public=True):
    scope = Scope()
    for statement in pieces(text, ";}"):
        *labels, statement = re.split(r"^(public|protected|private):", statement)
        public = labels[-1] == "public" if labels else public
        # Templates' arguments may hold brackets, which would make a field look like a function.
        statement = re.sub(r"<[^<>]*\([^<>]*>", "", statement).strip()
        if not public or re.match(r"$|[;,]|(using|friend) |(class|struct) \w+;", statement):
            continue
        if enum := re.match(r"enum (class )?(\w*)[^{]*\{(.*)\}", statement, re.DOTALL):
            enumerators = re.findall(r"(?:^|,)\s*(\w+)", enum[3])
            if enum[1]:
                scope.enums[enum[2]] = enumerators
            else:
                scope.values += enumerators
        elif record := re.match(r"(class|struct) (\w+)(?: : (?:public )?([\w:]+))? \{(.*)\}", statement, re.DOTALL):
            inner = scope.classes[record[2]] = read_scope(record[4], record[2], public=record[1] == "struct")
            inner.values += scope.classes.get(record[3], Scope()).values
        elif re.match(r"[^=({]*(\(|operator)", statement):
            function = read_function(statement)
            if function.name not in ("~" + name, "operator=") and f"{name}&& other" not in statement:
                scope.functions.append(function)
        else:
            scope.values.append(last_word(re.split(r"[={;]", statement)[0]))
    return scope


def read(*texts):
    """Returns what these headers declare in cv::gpuproc."""
    bodies = []
    for text in texts:
        text = re.sub(r"//[^\n]*|/\*.*?\*/|\bCV_(EXPORTS|WRAP|PROP|OUT)\w* ", "", text, flags=re.DOTALL)
        for namespace in re.finditer(r"namespace (cv::)?gpuproc (?=\{)", text):
            bodies.append(next(pieces(text[namespace.end() :], "}"))[1:-1])
    return read_scope("\n".join(bodies))


def read_folder(folder):
    return read(*(path.read_text() for path in sorted((ROOT / folder).rglob("*.hpp"))))
