from tests.faults.campaign import campaign


def test_a_short_campaign_of_kills(tmp_path):
    result = campaign(tmp_path, kills=15)
    assert result["lost"] == 0
    assert result["stored twice"] == 0
    assert result["opened twice"] == 0
    assert min(result["accepted"], result["scans"], result["alerts"]) > 0
