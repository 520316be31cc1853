import pytest

pytest.register_assert_rewrite("tests.walk.claims", "tests.walk.walker")
