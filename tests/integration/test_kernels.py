"""What the kernels compile to."""

from tools import ROOT, WORK, definitions, needs_cuda, run


@needs_cuda
def test_no_kernel_for_blackwell_calls_the_driver():
    """ptxas turns an instruction that a GPU lacks into a call of the driver, without a warning."""
    binary = WORK / "sm_120"
    run("cmake", "-S", ROOT, "-B", binary, *definitions(CMAKE_CUDA_ARCHITECTURES="120-real", GPUPROC_BUILD_APPS="OFF"))
    targets = [line.partition(":")[0] for line in run("ninja", "-C", binary, "-t", "targets", "all").splitlines()]
    objects = [target for target in targets if target.endswith(".cu.o")]
    run("cmake", "--build", binary, "--target", *objects)
    symbols = {name: run("cuobjdump", "--dump-elf-symbols", binary / name) for name in objects}
    assert any("ENTRY" in text for text in symbols.values())
    assert [name for name, text in symbols.items() if "__cuda_syscall" in text] == []
