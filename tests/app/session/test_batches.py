import numpy as np

import plusphase


def test_compare_runs_every_option_on_the_same_seeds(session, project):
    session.batches.compare("learn_rule")
    results = session.finish().batch_results
    assert results.finished
    assert list(results.batches) == list(project.choices["learn_rule"].options)
    for option, batch in results.batches.items():
        expected = plusphase.batch(project.set(learn_rule=option), jobs=1)
        assert np.array_equal(batch.epoch_log["sse"], expected.epoch_log["sse"])
    session.step()
    assert (session.finish().batch_results, session.snapshot.last_batch_results) == (None, results)


def test_what_if_ends_on_the_last_value_and_changes_nothing(session, project):
    for value in (0.1, 0.2, 0.3):
        session.batches.what_if("hebb", value)
    assert list(session.finish().batch_results.batches) == ["hebb = 0", "hebb = 0.3"]
    assert session.project == project
    baseline = session.snapshot.batch_results.batches["hebb = 0"].runs
    session.batches.what_if("hebb", 0.4)
    assert session.finish().batch_results.batches["hebb = 0"].runs is baseline, (
        "it is not run again"
    )
    assert session.snapshot.batch_results.arrived == session.snapshot.batch_results.planned == 6


def test_stop_ends_a_batch(start, project, wait):
    session = start(project.set(epochs=10**7))
    session.batches.run()
    wait(lambda: session.snapshot.batch_results)
    session.stop()
    results = session.finish().batch_results
    assert (results.finished, results.arrived) == (True, 0)
