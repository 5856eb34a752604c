from pathlib import Path

import pytest

import meshseg


@pytest.fixture(scope="session")
def dog_folder():
    return Path(__file__).parents[3] / "fixtures" / "dog"


@pytest.fixture(scope="session")
def dog(dog_folder):
    return meshseg.load(dog_folder)


@pytest.fixture(scope="session")
def result(dog):
    return meshseg.segment(dog, samples=3)
