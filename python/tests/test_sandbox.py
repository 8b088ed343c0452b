"""Which files a model may open."""

import json
import struct

import pytest

import rastrum


@pytest.fixture
def model(tmp_path):
    """A triangle whose buffer is in ../data."""
    for folder in ("model", "data", "other"):
        (tmp_path / folder).mkdir()
    (tmp_path / "data/a.bin").write_bytes(struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0))
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "../data/a.bin", "byteLength": 36}],
    }
    (tmp_path / "model/a.gltf").write_text(json.dumps(document))
    return tmp_path / "model/a.gltf"


def test_a_buffer_outside_needs_its_folder_allowed(model, tmp_path):
    data, other = tmp_path / "data", tmp_path / "other"
    for load in (rastrum.load, rastrum.Renderer(backend="cpu").load):
        for allow in ((), other):
            with pytest.raises(rastrum.Error, match="allow="):
                load(model, allow=allow)
        for allow in (data, str(data), [other, data], iter([data])):
            assert load(model, allow=allow).triangles == 1
        with pytest.raises(rastrum.Error, match="confined"):
            load(model, allow=data, confine=True)
