from tools import HERE, ROOT, compiler_flags, run


def test_octave_agrees_with_its_own_fft2(prefix):
    run("mkoctfile", "--mex", ROOT / "samples/mex/gpuproc.cpp", *compiler_flags(prefix))
    assert "all agree" in run("octave-cli", "--norc", HERE / "check_mex.m")
