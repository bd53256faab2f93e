import gc

import pytest

from scoring.garbage import collected_rarely


@pytest.mark.parametrize(("usual", "meanwhile"), [(700, 10_000), (50_000, 50_000), (0, 0)])
def test_the_callers_pace_of_collection_is_never_raised_and_comes_back_after_an_error(request, usual, meanwhile):
    before = gc.get_threshold()
    request.addfinalizer(lambda: gc.set_threshold(*before))
    gc.set_threshold(usual)
    with pytest.raises(ZeroDivisionError), collected_rarely():
        assert gc.get_threshold()[0] == meanwhile
        raise ZeroDivisionError
    assert gc.get_threshold() == (usual, *before[1:])
