"""A recorder that is held up loses what happened meanwhile, but not the rest of the recording."""
import pytest

from harness import PROGRAMS, folded, info, need
from recording import ENGINES, IS_ROOT, program, record, weight_under
from stacks import assert_share, matching, total, user_stacks

MORE_THAN_A_SAMPLE, MORE_THAN_A_RING = 1000, 30000  # mappings, of about 100 bytes each


def record_stalled(mappings, start, **options):
    """The command has a second to run. After an exec, the 0.4 s of filling the buffers count too."""
    return record(program(PROGRAMS / "stalls.c"), mappings, start, program(PROGRAMS / "busy_for.c"),
                  1.4 if start == "exec" else 1, **options)


def assert_command_is_whole(profile):
    stacks = matching(user_stacks(profile), "^busy_for;")
    assert total(stacks) > 300
    assert_share(stacks, "^busy_for;_start;.*main;keep_busy", share=0.9)


def test_samples_do_not_crowd_out_mappings():
    need(IS_ROOT, "root, who has the locked memory for two rings on any number of CPUs")
    profile = record_stalled(MORE_THAN_A_SAMPLE, "exec", engine="perf", user=0)
    assert info(profile)["lost"] > 0 == info(profile)["lost_records"]
    assert_command_is_whole(profile)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("start", ["exec", "fork"])
def test_a_program_whose_start_was_lost_is_found(start, engine):
    profile = record_stalled(MORE_THAN_A_RING, start, engine=engine)
    assert info(profile)["lost_records"] > 0
    assert_command_is_whole(profile)
    assert total(matching(user_stacks(profile, "--command", "stalls"), "keep_busy")) == 0


def test_a_thread_whose_end_was_lost_does_not_wait_for_ever():
    need(IS_ROOT, "root")
    profile = record_stalled(MORE_THAN_A_RING, "fork", options=["--off-cpu"], engine="perf", user=0)
    waited = weight_under(folded(profile, "--metric", "off-cpu"), "ends_unseen")
    assert 0.4e9 < waited < info(profile)["duration_ns"] - 0.1e9
