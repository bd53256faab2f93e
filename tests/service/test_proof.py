def test_an_open_level_has_no_proof(cubes, nobody):
    assert nobody.get("levels/cubes/proof/").status_code == 404


def test_a_proof_is_the_source_with_invariants_and_credits(proved_cubes, nobody):
    response = nobody.get("levels/cubes/proof/", {"Accept": "text/plain"})
    assert response["Content-Disposition"] == 'attachment; filename="cubes.c"'
    assert all(part in response.text for part in ("cube += first;", "loop invariant", "ada", "bob"))
