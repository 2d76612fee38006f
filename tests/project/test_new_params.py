import re

import pytest

from pageqa.project.new_params import with_new_params
from pipeline.presets import DEMO_PARAMS

NEW = DEMO_PARAMS.read_text(encoding="utf-8")
FACTS = re.search(r"(?m)^facts:\n(  .*\n)+", NEW)[0]
PRIOR = re.search(r"  #.*\n  persona_prior: true\n", NEW)[0]
# A release that had neither that section nor that key.
OLD = NEW.replace(FACTS, "").replace(PRIOR, "")


def test_a_new_key_or_section_comes_with_its_comment_and_its_default_and_not_the_demos_value():
    added = "model:\n" + PRIOR.replace("true", "false")
    assert with_new_params(OLD, OLD, NEW) == OLD.replace("\nmodel:\n", f"\n{added}") + FACTS


def test_a_key_that_the_user_left_out_or_already_has_is_not_added():
    own = NEW.replace("  frozen_layers: 0\n", "")
    assert with_new_params(own, OLD, NEW) == own


@pytest.mark.parametrize(
    "saved",
    [lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text],
    ids=["crlf", "bom"],
)
def test_the_file_keeps_the_way_it_was_saved(saved):
    assert with_new_params(saved(OLD), OLD, NEW) == saved(with_new_params(OLD, OLD, NEW))


def test_other_indents_are_followed_and_a_section_on_one_line_is_left():
    assert "\n    persona_prior: false\n" in with_new_params("model:\n    heads: 2", OLD, NEW)
    assert with_new_params("model: {heads: 2}", OLD, NEW) == "model: {heads: 2}\n" + FACTS


def test_a_new_search_key_is_added_with_the_old_behaviour():
    old = NEW.replace("  default_system: hybrid\n", "")
    assert "\n  default_system: drem_hgn\n" in with_new_params(old, old, NEW)
