import shutil

import pytest
from tools import ROOT, run


@pytest.fixture(autouse=True)
def _outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def release():
    run("cmake", "--preset", "release", "-DGPUPROC_WARNINGS_AS_ERRORS=ON", cwd=ROOT)
    run("cmake", "--build", ROOT / "build-release")
    return ROOT / "build-release"


@pytest.fixture(scope="session")
def prefix(release, tmp_path_factory):
    """An installed tree that has since been moved."""
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", release, "--prefix", folder / "installed")
    return (folder / "installed").rename(folder / "moved")


@pytest.fixture(scope="session")
def git_url(tmp_path_factory):
    """A repository whose main branch is this checkout's HEAD."""
    folder = tmp_path_factory.mktemp("git") / "gpuproc.git"
    run("git", "init", "--bare", "--initial-branch", "main", folder)
    run("git", "push", folder, "HEAD:refs/heads/main", cwd=ROOT)
    return folder.as_uri()


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(ROOT / "samples/cmake", tmp_path / "project")
