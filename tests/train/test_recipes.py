import pytest

from oraq.recipe import load_config
from oraq_data.card import load_card
from oraq_data.errors import OraqError


def test_a_card_changes_built_in_recipes_and_the_user_changes_both(tmp_path):
    card = load_card("vcoco").settings
    assert load_config("doq", "hoi", card).stitch.probability == 0.15
    assert load_config("qpic", "hoi", card).stitch.probability == 0
    assert load_config("doq-cdn", "hoi", card).student.queries == 100
    (mine := tmp_path / "mine.yaml").write_text(
        "base: doq-cdn\nstitch: {probability: 0.5}\noptimizer.lr: 2e-4\n"
    )
    config = load_config(str(mine), "hoi", card, {"epochs": 3})
    assert (
        config.stitch.probability,
        config.student.queries,
        config.optimizer.lr,
        config.epochs,
    ) == (0.5, 100, 2e-4, 3)
    with pytest.raises(OraqError, match=r"optimizer\.rate: there is no such setting"):
        load_config("doq", "hoi", card, {"optimizer.rate": 1})
