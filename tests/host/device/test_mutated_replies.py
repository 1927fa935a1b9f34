from campaigns.replies import campaign


def test_mutated_replies_and_events_end_in_an_answer_or_an_error():
    outcomes = campaign(2000)
    for call in ("load", "read_image", "predict_proba", "run", "watch", "detect"):
        assert outcomes[f"{call} ended"] and outcomes[f"{call} refused"]
