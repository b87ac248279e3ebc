import pytest

from tests.support.languages import PSEUDO, only_catalogues, pseudo_catalogue


@pytest.fixture
def pseudo(tmp_path_factory):
    with only_catalogues(tmp_path_factory.mktemp("languages"), **{PSEUDO: pseudo_catalogue()}):
        yield
