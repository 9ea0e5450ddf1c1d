"""The runner that holds the guides to what the commands do."""

import pytest

from tests.support.guides import run_guide


def run_page(tmp_path, text):
    (tmp_path / "page.md").write_text(text.replace("~~~", "```"))
    return run_guide(tmp_path / "page.md", tmp_path)


def test_files_the_folder_and_variables_carry_over(tmp_path):
    ran = run_page(
        tmp_path,
        '~~~toml title="a/b.toml"\nx = 1\n~~~\n~~~sh\nfalse\n~~~\n~~~console\n'
        "$ cd a && export WORD=hall\n$ echo up; sleep 600 &\nup\n"
        "$ cat b.toml; \\\n  echo turn $WORD\nx   = 1\n...\nturn ...ll\n$ false  # exits 1\n~~~\n",
    )
    assert [each.output for each in ran] == ["", "up\n", "x = 1\nturn hall\n", ""]


@pytest.mark.parametrize(
    "block", ["$ false", "$ true  # exits 2", "$ echo one\ntwo", "$ seq 2\n2\n1", "$ false | cat"]
)
def test_a_page_that_is_wrong_fails(tmp_path, block):
    with pytest.raises(AssertionError):
        run_page(tmp_path, f"~~~console\n{block}\n~~~\n")
