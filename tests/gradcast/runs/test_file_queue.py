from pathlib import Path
from queue import Empty

import pytest

from gradcast.celery import app


def test_a_message_cannot_be_taken_while_it_is_being_written(tmp_path, monkeypatch):
    folders = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(tmp_path))
    write, looks = Path.write_text, []

    def write_slowly(path, *arguments):
        path.touch()
        with pytest.raises(Empty):
            channel._get("waiting")
        looks.append(path)
        write(path, *arguments)

    with app.connection_for_write(transport_options=folders) as broker:
        channel = broker.channel()
        monkeypatch.setattr(Path, "write_text", write_slowly)
        channel._put("waiting", {"run": 1})
        assert (len(looks), channel._get("waiting")) == (1, {"run": 1})
