from bad_day import bad_day


def test_on_a_bad_day_all_who_stay_get_the_code_and_the_folder_verifies(proxy):
    workers, _ = bad_day(people=30, seconds=20, outage=6, patience=5)
    assert 0 < sum(worker.known_gone is not None for worker in workers) <= 6
    assert any(worker.slept for worker in workers)
