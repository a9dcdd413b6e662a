from tests.monkey import Monkey


def test_a_short_monkey_run_finds_no_fault(open_app, tmp_path):
    monkey = Monkey(open_app, 0, tmp_path / "files")
    assert max(monkey.run(400)) == 400
    assert monkey.done["checked"] > 0
