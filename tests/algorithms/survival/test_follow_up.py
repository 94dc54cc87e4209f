import pandas as pd
import pytest

from mirgraph.algorithms.survival.follow_up import read_events, read_follow_up, time_text
from mirgraph.algorithms.survival.headings import event_name, follow_up_columns
from mirgraph.errors import InputError

TIMES, FLAGS = [3.5, 8, 12, 20, 31, 40], [1, 0, 1, 0, 0, 1]


@pytest.mark.parametrize(
    "labels",
    [
        (1, 0),
        (1.0, 0.0),
        ("Yes", " no"),
        (True, False),
        ("1:DECEASED", "0:LIVING"),
        ("1:DEAD WITH TUMOR", "0:ALIVE OR DEAD TUMOR FREE"),
        ("Dead", "Alive"),
        ("Recurred/Progressed", "DiseaseFree"),
        ("relapse", "no relapse"),
        ("died", "lost to follow-up"),
    ],
)
def test_events_are_read_as_people_code_them_and_an_unknown_one_is_left_out(labels):
    values = pd.Series([*labels, None, "[Not Available]", "unknown"], name="status")
    assert read_events(values).to_dict() == {0: True, 1: False}


@pytest.mark.parametrize(
    ("heading", "labels"),
    [
        ("status", ["2", "1"]),
        ("status", ["1", "0", "2"]),
        ("censored", ["0", "1"]),
        ("alive", ["no", "yes"]),
        ("relapse_free", ["0", "1"]),
        ("status", ["dead of disease", "dead, tumor free"]),
    ],
)
def test_a_coding_that_could_be_read_both_ways_must_be_stated(heading, labels):
    values = pd.Series(labels, name=heading)
    with pytest.raises(InputError, match="--event-value"):
        read_events(values)
    assert read_events(values, labels[:1]).tolist() == [True] + [False] * (len(labels) - 1)


@pytest.mark.parametrize(
    ("times", "events", "message"),
    [
        ([-2, *TIMES[1:]], FLAGS, "negative in 1 of 6 rows"),
        (TIMES, [0] * 6, "no event"),
        (FLAGS, TIMES, "swapped"),
        (["2020-01-03", *TIMES[1:]], FLAGS, "must hold numbers.*2020-01-03"),
        ([None] * 6, FLAGS, "No row"),
    ],
)
def test_an_unusable_follow_up_gets_a_message(times, events, message):
    with pytest.raises(InputError, match=message):
        read_follow_up(pd.Series(times, name="t"), pd.Series(events, name="e"), "clinic")


@pytest.mark.parametrize(
    ("time", "event"),
    [
        ("os_months", "dead"),
        ("OS.time", "OS"),
        ("futime", "fustat"),
        ("Overall Survival (Months)", "Overall Survival Status"),
        ("days_to_last_follow_up", "vital_status"),
        ("time", "status"),
        ("months", "relapse"),
        ("survivalTime", "censored"),
        ("age_at_death", "died"),
    ],
)
def test_a_follow_up_is_known_by_its_headings_and_what_came_before_is_not(time, event):
    earlier = dict.fromkeys(["age", "IOP_OS", "disease_duration", "pack_years", "months_since_relapse"], TIMES)
    earlier |= dict.fromkeys(["smoking_status", "family_history_of_death", "ER status"], FLAGS)
    assert follow_up_columns(pd.DataFrame({time: TIMES, event: FLAGS} | earlier)) == ([time], [event])
    assert follow_up_columns(pd.DataFrame(earlier | {"status": FLAGS})) == ([], [])


def test_times_and_events_are_put_in_words():
    texts = [time_text(730.5, "OS.time"), time_text(1, "os_months"), time_text(30, "days"), time_text(5, "t")]
    assert texts == ["2 years", "1 month", "30 days", "5 units of t"]
    names = [event_name(each) for each in ("OS_STATUS", "dead", "DSS", "recurrence", "PFS")]
    assert names == ["death", "death", "death from the disease", "relapse", "an event (PFS)"]
