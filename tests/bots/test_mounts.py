"""What is remembered between starts must follow the file system."""

from turnhall_workers.sandbox import Program
from turnhall_workers.sandbox.mounts import plan_mounts


def test_a_runtime_is_followed_when_the_folder_behind_its_link_is_moved(tmp_path):
    (tmp_path / "old/lib").mkdir(parents=True)
    (link := tmp_path / "current").symlink_to("old")
    program = Program(("true",), runtime=(link / "lib",))

    def sources():
        return {mount.source for mount in plan_mounts(program, {}, [], tmp_path / "bot")}

    assert tmp_path / "old/lib" in sources()
    (tmp_path / "old").rename(tmp_path / "new")
    link.unlink()
    link.symlink_to("new")
    assert tmp_path / "new/lib" in sources()
