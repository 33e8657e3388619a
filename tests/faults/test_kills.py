import random
import signal

import pytest

from tests.faults.scenarios import LONG, SCENARIOS, SEED
from tests.faults.victim import victims

NAMES = [name for name in SCENARIOS if LONG or name != "first-index"]
KILLS = 34 if LONG else 2
DELAYS = (0, 0, 0.0005, 0.002, 0.01)


@pytest.fixture(scope="module")
def run():
    with victims() as run:
        yield run


@pytest.mark.parametrize("name", NAMES)
def test_a_kill_at_any_step_loses_nothing(name, run, tmp_path, request):
    if SCENARIOS[name].needs_model:
        request.getfixturevalue("with_model")
    scenario = SCENARIOS[name](tmp_path / "world", tmp_path)
    expected = scenario.fresh()
    scenario.reset()
    rehearsal = run(name, scenario.machine)
    assert (rehearsal["code"], rehearsal["refusal"]) == (0, "")

    # By label, so that the one rename is as likely as the thousand inserts.
    steps, chance, kills = rehearsal["steps"], random.Random(f"{SEED} {name}"), 0
    labels = chance.sample(sorted(steps), len(steps))
    labels.sort(key=lambda label: not label.startswith("LanceDB"))
    for label in labels * KILLS:
        step, delay = [label, chance.randint(1, steps[label])], chance.choice(DELAYS)
        print(f"kill {delay} s after {step}")
        scenario.reset()
        outcome = run(name, scenario.machine, step, delay)
        assert outcome["code"] in (0, -signal.SIGKILL) and not outcome.get("refusal")
        scenario.check_wreck()
        assert scenario.finish() == expected
        kills += outcome["code"] == -signal.SIGKILL
        if kills == KILLS:
            break
    assert kills == KILLS
