import argparse

from saved_files import assert_holds, recording, save, table

from woodlot.cli.reading import add_data_options, read_data

LOG = recording(0, 20)


def test_the_options_reach_the_reader(tmp_path):
    save(tmp_path, {"tap.csv": table(LOG), "wave.csv": table(LOG)})
    parser = argparse.ArgumentParser()
    add_data_options(parser)
    paths = [str(tmp_path / "tap.csv"), str(tmp_path / "wave.csv")]
    data = read_data(parser.parse_args([*paths, "--window", "10", "--columns", "az,ax"]))
    assert_holds(data, [LOG[:10, ::-2], LOG[10:, ::-2]] * 2)
    assert data.y.tolist() == ["tap", "tap", "wave", "wave"]


def test_data_may_follow_a_flag_and_be_read_for_a_model(tmp_path):
    parser = argparse.ArgumentParser()
    add_data_options(parser, flag="--check")
    assert parser.parse_args([]).data is None
    arguments = parser.parse_args(["--check", str(save(tmp_path, {"a.csv": table(LOG)}) / "a.csv")])
    assert_holds(read_data(arguments, "recordings", ["AY"]), [LOG[:, 1:2]])
