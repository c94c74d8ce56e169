"""What cv2.gpuproc declares is whole. This needs no build of OpenCV; tests/integration/check_cv2.py runs the result."""

import re

import headers
import pytest

LIBRARY = headers.read_folder("include")
MODULE = headers.read_folder("modules/gpuproc/misc/python")

MIRRORS = "resize blobFromImage blobFromImages convertFrame dft idft mulSpectrums filter2D matchTemplate phaseCorrelate"


def arguments_of(scope, name):
    return {argument for function in scope.functions if function.name == name for argument in function.parameters}


def test_it_has_the_functions_that_mirror_opencvs():
    assert set(MIRRORS.split()) <= {function.name for function in MODULE.functions}


@pytest.mark.parametrize("owner", [None, *MODULE.classes])
def test_what_it_has_lacks_no_argument_field_or_enumerator(owner):
    ours, real = (scope.classes[owner] if owner else scope for scope in (MODULE, LIBRARY))
    for function in ours.functions:
        assert arguments_of(ours, function.name) == arguments_of(real, function.name), function.name
    for name, enumerators in ours.enums.items():
        assert enumerators == real.enums[name]
    # cv2's constants are integers of a namespace. Neither infinity nor a class's kConstant is one.
    assert set(ours.values) == {name for name in real.values if not re.match("k[A-Z]|BACKGROUND_AUTO", name)}
