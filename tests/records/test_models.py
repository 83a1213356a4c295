import pytest

from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.models import MODELS


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_each_model_is_shipped_and_names_functions_that_exist(model):
    assert all(callable(each.resolve()) for each in (model.trainer, model.loader, model.features) if each)
    names = [f"{model.name}-{domain}" for domain in DOMAINS] if model.per_domain else [model.name]
    assert all(map(ModelSet().has, names))
